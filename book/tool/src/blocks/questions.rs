//! The interview questions, as a page and as a deck of cards for Anki.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Page;
use crate::{files, markdown};

const DECK: &str = "anki.txt";
const DECK_HEADER: &str =
    "#separator:tab\n#html:true\n#notetype:Basic\n#deck:Go's scheduler\n#tags column:3\n";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Questions {
    question: Vec<Question>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Question {
    section: String,
    ask: String,
    #[serde(default)]
    common: bool,
    short: String,
    deep: String,
    follow_up: String,
    proof: String,
}

pub fn render(page: &mut Page) -> Result<String> {
    let path = page.sources.root.join("book/data/questions.toml");
    let questions = files::read_toml::<Questions>(&path)?.question;
    let mut deck = csv::WriterBuilder::new()
        .delimiter(b'\t')
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(Vec::from(DECK_HEADER));
    let (mut text, mut errors) = (String::new(), Vec::new());
    for section in questions.chunk_by(|a, b| a.section == b.section) {
        text += &format!("## {}\n\n", section[0].section);
        for question in section {
            match page.expand_field(&question.answer()).with_context(|| question.ask.clone()) {
                Ok(answer) => {
                    text += &question.folded(&answer);
                    deck.write_record(question.card(&answer))?;
                }
                Err(error) => errors.push(format!("{error:#}")),
            }
        }
    }
    ensure!(errors.is_empty(), "in questions.toml:\n  {}", errors.join("\n  "));
    page.add_asset(DECK, String::from_utf8(deck.into_inner()?)?);
    Ok(text)
}

impl Question {
    fn answer(&self) -> String {
        let parts = [
            ("In 30 seconds", &self.short),
            ("Deeper", &self.deep),
            ("The likely follow-up", &self.follow_up),
            ("Prove it", &self.proof),
        ];
        parts.map(|(title, text)| format!("**{title}**\n\n{}\n\n", text.trim())).concat()
    }

    fn folded(&self, answer: &str) -> String {
        let ask = markdown::to_html(&self.ask).replace("<p>", "").replace("</p>", "");
        let ask = ask.trim_end().replace('\n', "&#10;");
        let badge = if self.common { r#" <span class="common">often asked</span>"# } else { "" };
        format!("<details>\n<summary>{ask}{badge}</summary>\n\n{answer}\n\n</details>\n\n")
    }

    /// The front, the back and the tags.
    fn card(&self, answer: &str) -> [String; 3] {
        let section = self.section.to_lowercase();
        let words = section.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let tags = Vec::from_iter(words).join("-") + if self.common { " common" } else { "" };
        let side = |text| markdown::to_standalone_html(text).trim_end().replace('\n', "&#10;");
        [side(&self.ask), side(answer), tags]
    }
}
