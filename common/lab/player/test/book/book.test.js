// The built book, opened from file://. `.ci/book` builds it first.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { openBrowser } from "../harness.js";

const BOOK = pathToFileURL(
  `${process.env.BOOK ?? `${import.meta.dirname}/../../../../../target/book`}/`,
);
const CHAPTER = new URL("stage3/stealing.html", BOOK).href;

const { visit, close } = await openBrowser();
after(close);

const position = async (player) => parseInt(await player.locator(".position").textContent());
const red = (element, property) =>
  element.evaluate((it, name) => Number(/\d+/.exec(getComputedStyle(it)[name])), property);

test("a quiz is marked, and then explains every option", async () => {
  await visit(CHAPTER, {}, async (page) => {
    const answers = [
      [0, ".option:not([data-right])", /Not this time/],
      [1, ".option[data-right]", /You got it/],
    ];
    for (const [index, option, verdict] of answers) {
      const quiz = page.locator(".quiz").nth(index);
      await quiz.getByRole("button").click();
      assert.equal(await quiz.locator(".why:visible").count(), 0, "nothing is chosen yet");
      await quiz.locator(`${option} input`).first().check();
      await quiz.getByRole("button").click();
      assert.match(await quiz.locator("output").textContent(), verdict);
      const options = await quiz.locator(".option").count();
      assert.equal(await quiz.locator(".why:visible").count(), options);
      assert.equal(await quiz.getByText("✓ Right.").count(), 1);
    }
  });
});

test("the arrow keys step a player, and do not turn the page", async () => {
  await visit(CHAPTER, {}, async (page) => {
    const player = page.locator(".player").first();
    await player.press("Home");
    for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"]) {
      await player.press(key);
    }
    assert.equal(await position(player), 2);
    assert.equal(page.url(), CHAPTER);
  });
});

test("players and diagrams follow the theme", async () => {
  for (const colorScheme of ["light", "dark"]) {
    await visit(CHAPTER, { colorScheme }, async (page) => {
      const paper = await red(page.locator(".player").first(), "backgroundColor");
      const ink = await red(page.locator(".diagram text").first(), "fill");
      const dark = colorScheme === "dark";
      assert.deepEqual([paper < 128, ink > 128], [dark, dark], colorScheme);
    });
  }
});

test("the link to the deck leads to a card for each question", async () => {
  await visit(new URL("interview/questions.html", BOOK).href, {}, async (page) => {
    const address = await page.getByRole("link", { name: "anki.txt" }).evaluate((it) => it.href);
    const cards = readFileSync(new URL(address), "utf8").match(/^"/gm);
    assert.equal(cards.length, await page.locator("main > details").count());
  });
});

test("every page is expanded, loads without an error, and starts its players", async () => {
  const pages = readdirSync(BOOK, { recursive: true }).filter((name) => name.endsWith(".html"));
  // The first takes its files from a server's root; the second is all the others again.
  const chapters = pages.filter((name) => !["404.html", "print.html"].includes(name));
  await visit(CHAPTER, {}, async (page) => {
    for (const name of chapters) {
      await page.goto(new URL(name, BOOK).href);
      assert.doesNotMatch(await page.locator("body").textContent(), /\{\{#/, name);
      for (const host of await page.locator("[data-run]").all()) {
        await host.locator(".player").waitFor({ state: "attached" });
      }
    }
  });
});
