// The parts of a board that hold pieces: a lane for each P, a card for each M, and the trays.

/* global html */
/* exported Furniture, badge */

/** The trays, in order: the kind of place, its title and what it is for. */
const TRAYS = [
  ["idle-ps", "Idle Ps", "no work to do"],
  ["idle-ms", "Idle threads", "asleep"],
  ["threads", "Without a P", "awake"],
  ["syscalls", "Syscalls", "blocked in the kernel"],
  ["suspended", "Suspended", "stopped by a signal"],
  ["poller", "Poller", "sockets and timers"],
];

/** @type {Record<string, string | undefined>} */
const HELPERS = {
  sysmon: "watches every P",
  timers: "runs the timers",
  caller: "starts the program",
};

/** With more Ps than this, lanes are small and stand in columns. */
const ROOMY_LANES = 8;

class Furniture {
  /**
   * Where each place's pieces go. Those of an M are here once its card has been made.
   * @type {Map<Place, HTMLElement>}
   */
  holders = new Map();
  /** @type {Map<Place, HTMLElement>} Where the longer lines say how long they are. */
  counters = new Map();
  /** @type {Map<string, HTMLElement>} Lanes, cards and helper threads, by their piece's id. */
  fixtures = new Map();
  /** @type {Map<string, Place>} */
  #places;

  /** @param {Replay} replay */
  constructor({ places, pieces, run }) {
    this.#places = new Map(places.map((place) => [placeName(place.kind, place.owner), place]));
    const ps = pieces.filter(({ kind }) => kind === "p");
    const trays = TRAYS.filter(
      ([kind]) => this.#places.has(kind) && (kind !== "threads" || ps.length > 0),
    );
    const helpers = places.flatMap(({ kind, owner }) => (kind === "hand" ? [owner ?? ""] : []));
    helpers.push(...pieces.filter(({ kind }) => kind === "helper").map(({ id }) => id));

    this.element = html(
      "div",
      { class: ps.length > ROOMY_LANES ? "furniture dense" : "furniture" },
      this.#tray("global", "Global queue", "shared, behind a lock; front on the left"),
      ps.length > 0
        ? html("div", { class: "lanes" }, ...ps.map(({ id }) => this.#lane(id)))
        : this.#tray(
            "threads",
            "Awake threads",
            `there are no Ps; GOMAXPROCS starts at ${run.procs}`,
          ),
      html(
        "div",
        { class: "trays" },
        ...trays.map(([kind, title, hint]) => this.#tray(kind, title, hint)),
        ...[...new Set(helpers)].filter((id) => id in HELPERS).map((id) => this.#helper(id)),
        ...places
          .filter(({ kind }) => kind === "parked")
          .map(({ owner }) => this.#tray("parked", "Parked", owner ?? "", owner)),
        this.#tray("ended", "Returned", ""),
      ),
    );
    this.hasPs = ps.length > 0;
  }

  /**
   * An M, with the places that travel with it.
   * @param {string} id
   */
  card(id) {
    return (
      this.fixtures.get(id) ??
      this.#fixture(
        id,
        "card",
        html("div", { class: "who" }, badge("m", id), html("span", { class: "status" })),
        this.#slot("running", id, "runs"),
        this.#slot("hand", id, "in hand"),
        ...(this.hasPs ? [] : [this.#slot("nextg", id, "nextg")]),
      )
    );
  }

  /** @param {string} id */
  #lane(id) {
    const vacancy = html("span", { class: "status" });
    return this.#fixture(
      id,
      "lane",
      html("div", { class: "seat" }, vacancy, this.#holder("seat", id)),
      html(
        "div",
        { class: "processor" },
        badge("p", id),
        this.#slot("runnext", id, "runnext"),
        this.#slot("local", id, "local queue", this.#counter("local", id)),
      ),
    );
  }

  /** @param {string} id */
  #helper(id) {
    const title = html("h3", {}, badge("helper", id), html("small", {}, HELPERS[id] ?? ""));
    return this.#fixture(id, "tray helper", title, this.#holder("hand", id));
  }

  /**
   * @param {string} kind
   * @param {string} title
   * @param {string} hint
   * @param {string | null} owner
   */
  #tray(kind, title, hint, owner = null) {
    const heading = html("h3", {}, title, this.#counter(kind, owner), html("small", {}, hint));
    return html("div", { class: `tray ${kind}` }, heading, this.#holder(kind, owner));
  }

  /**
   * @param {string} kind
   * @param {string} owner
   * @param {(Node | string)[]} label
   */
  #slot(kind, owner, ...label) {
    const caption = html("span", { class: "label" }, ...label);
    return html("div", { class: `slot ${kind}` }, this.#holder(kind, owner), caption);
  }

  /**
   * @param {string} id
   * @param {string} className
   * @param {Node[]} children
   */
  #fixture(id, className, ...children) {
    const fixture = html("div", { class: className, "data-fixture": id }, ...children);
    this.fixtures.set(id, fixture);
    return fixture;
  }

  /**
   * @param {string} kind
   * @param {string | null} owner
   */
  #holder(kind, owner) {
    const name = placeName(kind, owner);
    const holder = html("div", { class: "holder", "data-place": name });
    const place = this.#places.get(name);
    if (place) this.holders.set(place, holder);
    return holder;
  }

  /**
   * @param {string} kind
   * @param {string | null} owner
   */
  #counter(kind, owner) {
    const counter = html("span", { class: "count" }, "0");
    const place = this.#places.get(placeName(kind, owner));
    if (place) this.counters.set(place, counter);
    return counter;
  }
}

/**
 * @param {string} kind
 * @param {string | null} owner
 */
function placeName(kind, owner) {
  return owner === null ? kind : `${kind} ${owner}`;
}

/**
 * @param {string} kind
 * @param {string} text
 */
function badge(kind, text) {
  return html("span", { class: `badge ${kind}` }, text);
}
