//! Quizzes. `theme/quiz.js` marks them.

use anyhow::{Result, ensure};
use maud::{Markup, html};
use serde::Deserialize;

use super::Page;
use crate::{files, markdown};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Quiz {
    question: Vec<Question>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Question {
    ask: String,
    options: Vec<Choice>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    text: String,
    #[serde(default)]
    right: bool,
    why: String,
}

pub fn render(page: &mut Page, name: &str) -> Result<String> {
    let quiz: Quiz =
        files::read_toml(&page.sources.root.join(format!("book/quizzes/{name}.toml")))?;
    let mut forms = Vec::new();
    for question in quiz.question {
        // A blank line in a code block would end the HTML.
        forms.push(form(page, question)?.into_string().replace('\n', "&#10;"));
    }
    Ok(forms.join("\n"))
}

fn form(page: &mut Page, Question { ask, mut options }: Question) -> Result<Markup> {
    let right = options.iter().filter(|option| option.right).count();
    ensure!(right == 1 && options.len() > 1, "{ask:?} needs one right option, and a wrong one");
    // Authors tend to put the right one first.
    let turn = ask.len() % options.len();
    options.rotate_left(turn);
    let mut text = |source: &str| page.expand_field(source).map(|text| markdown::markup(&text));
    Ok(html! {
        form.quiz {
            .ask { (text(&ask)?) }
            @for option in &options {
                .option data-right[option.right] {
                    label { input type="radio" name="answer" required; div { (text(&option.text)?) } }
                    .why hidden { (text(&option.why)?) }
                }
            }
            button { "Check" }
            output {}
        }
    })
}
