//! The words of a prompt that call for advice: a vocabulary's rows, and words of development.

use super::markdown::{Kind, Markdown};
use super::words::{fold, is_boundary};

/// Each line is `word / word`, a tab, and the advice. The words are folded.
pub const ADD_ROWS: &str = include_str!("triggers.tsv");
const DEVELOPMENT: &str = "开发/改功能/修.?bug/fix.?bug/加需求/新增/重构/实现/实施/接入/改造/升级/加个/添加功能/新建/改一下/\
    修改.*逻辑/优化.*代码/对接/迁移/重写/implement/refactor/feature/fix the bug/fix a bug/fix this bug/bugfix/rewrite/migrate";
const ACCEPTANCE: &str = "验收/收敛/accept/acceptance/sign off/converge";
/// Chinese has no spaces: a trigger inside one of these is part of another word, or of two.
const OTHER_WORDS: &str = "开发者/开发商/开发区/开发票/开发布/开发日志/开发工具/离开发/公开发/打开发/展开发/其实现在/确实现在/\
    事实现/真实现/重新建/最新建/创新建/更新增/最新增/连接入/直接入/直接对接/面对接/针对接/对接口/对接下来/提升级/严重写/着重写/\
    注重写/尊重构/注重构/参加个/增加个人/计划生育/设计划/估计划/统计划/验收单/经验收/实验收/体验收/确实施/其实施/法规划/\
    提交接/执行计划/生成计划/增量备份";
const PRIORITIES: [&str; 3] = ["p0", "p1", "p2"];
const ENDINGS: [&str; 5] = ["", "s", "d", "ed", "ing"];
/// A request is at the start or the end of a prompt; between them is what was pasted.
const END_LENGTH: usize = 4096;

pub struct Prompt(String);

impl Prompt {
    pub fn new(text: &str) -> Self {
        if text.len() <= 2 * END_LENGTH {
            return Self(fold(text));
        }
        let start = &text[..text.floor_char_boundary(END_LENGTH)];
        let end = &text[text.floor_char_boundary(text.len() - END_LENGTH)..];
        Self(fold(&[start, "\n", end].concat()))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub(crate) fn asks_for_development(&self) -> bool {
        self.has_one_of(DEVELOPMENT)
    }

    pub(crate) fn asks_for_acceptance(&self) -> bool {
        self.has_one_of(ACCEPTANCE)
    }

    /// The advice of the rows in [`ADD_ROWS`]'s form that match.
    pub fn advice<'a>(&self, rows: &'a str) -> Vec<&'a str> {
        let rows = rows.lines().filter_map(|row| row.split_once('\t'));
        rows.filter(|(words, _)| self.has_one_of(words))
            .map(|(_, advice)| advice)
            .collect()
    }

    /// The actions of a project's rows `| P0 | word / word | action |` that match, the most
    /// urgent first. `None` if it has no such rows.
    pub(crate) fn own_advice(&self, vocabulary: &str) -> Option<Vec<String>> {
        let markdown = Markdown::parse(&vocabulary.replace("\\|", "\u{1}"));
        let rows = markdown
            .lines
            .iter()
            .filter(|line| line.kind == Kind::Row)
            .filter_map(|line| {
                let mut cells = line.text.split(" | ");
                let priority = fold(cells.next()?.trim_matches(['*', '`']));
                let row = (priority, cells.next()?, cells.next()?);
                PRIORITIES.contains(&&*row.0).then_some(row)
            });
        let mut rows: Vec<_> = rows.collect();
        if rows.is_empty() {
            return None;
        }
        rows.retain(|(_, words, _)| {
            let words = words.replace('\u{1}', "|");
            let mut patterns = words
                .split(['/', '／', '、'])
                .map(|word| word.trim_matches([' ', '`', '"', '“', '”']));
            patterns.any(|pattern| self.has_own(pattern))
        });
        let ranked = PRIORITIES
            .iter()
            .flat_map(|priority| rows.iter().filter(move |row| row.0 == *priority));
        Some(ranked.map(|row| row.2.replace('\u{1}', "|")).collect())
    }

    fn has_one_of(&self, words: &str) -> bool {
        words.split('/').any(|word| self.has(word.trim_ascii()))
    }

    /// A folded word, in which `.?` stands for at most one character and `.*` for any on the line.
    fn has(&self, pattern: &str) -> bool {
        let text = &self.0;
        let (first, gap) = match pattern.split_once('.') {
            Some((first, rest)) if rest.starts_with(['?', '*']) => (first, Some(rest.split_at(1))),
            _ => (pattern, None),
        };
        if first.is_empty() || !text.contains(first) {
            return false;
        }
        text.match_indices(first).any(|(start, _)| {
            let after = start + first.len();
            let Some((gap, last)) = gap else {
                return self.stands_alone(start, after);
            };
            let line = text[after..].lines().next().unwrap_or_default();
            let is_near =
                |(at, _): &(usize, &str)| gap == "*" || line[..*at].chars().nth(1).is_none();
            line.match_indices(last)
                .take_while(is_near)
                .any(|(at, _)| self.stands_alone(start, after + at + last.len()))
        })
    }

    fn has_own(&self, pattern: &str) -> bool {
        let pattern = pattern
            .strip_prefix("**")
            .and_then(|bold| bold.strip_suffix("**"))
            .unwrap_or(pattern);
        let is_special = |c: char| r"\.?*+()[]{}|^$".contains(c);
        let folded = fold(pattern);
        let simple = pattern.replacen(".?", ".*", 1).replacen(".*", "", 1);
        if !simple.contains(is_special) && !folded.starts_with('.') {
            return self.has(&folded);
        }
        // Compiling a pattern costs many times the whole hook, so some of its text must be there.
        let mut literals = folded.split(is_special).filter(|piece| piece.len() > 1);
        let is_likely = literals.any(|piece| {
            let mut inner = piece.chars();
            inner.next_back();
            self.0.contains(
                inner
                    .as_str()
                    .get(1..)
                    .filter(|rest| rest.len() > 2)
                    .unwrap_or(inner.as_str()),
            )
        });
        is_likely
            && regex::RegexBuilder::new(pattern)
                .case_insensitive(true)
                .build()
                .map_or_else(
                    |_| self.has(&folded),
                    |regex| {
                        regex.find_iter(&self.0).any(|found| {
                            !found.is_empty() && self.stands_alone(found.start(), found.end())
                        })
                    },
                )
    }

    fn stands_alone(&self, start: usize, end: usize) -> bool {
        let text = &self.0;
        let (word, rest) = (&text[start..end], &text[end..]);
        let ends =
            |ending: &&str| rest.starts_with(ending) && is_boundary(text, end + ending.len());
        // `step 3` is not in `step 3.5`.
        let continues = rest
            .strip_prefix('.')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let is_in_another = |other: &str| {
            let mut offsets = other.match_indices(word).map(|(at, _)| at);
            other != word
                && offsets.any(|at| {
                    start
                        .checked_sub(at)
                        .and_then(|from| text.get(from..))
                        .is_some_and(|from| from.starts_with(other))
                })
        };
        is_boundary(text, start)
            && ENDINGS.iter().any(ends)
            && !continues
            && (word.is_ascii() || !OTHER_WORDS.split('/').any(is_in_another))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn development_is_told_on_word_boundaries_in_both_languages() {
        for text in [
            "Refactoring time",
            "帮我实现登录",
            "请ＦＩＸ BUG",
            "修个bug",
            "修改支付逻辑",
            "用implement做",
            "开发者要开发它",
        ] {
            assert!(Prompt::new(text).asks_for_development(), "{text}");
        }
        for text in [
            "featureless",
            "the feature_flag value",
            "我是开发者",
            "其实现在很好",
            "prefix bugle",
            "请重新建立连接",
            "修改\n逻辑",
        ] {
            assert!(!Prompt::new(text).asks_for_development(), "{text}");
        }
    }

    #[test]
    fn only_the_longest_step_and_word_match() {
        let advice = |text| Prompt::new(text).advice(ADD_ROWS).join("\n");
        assert!(
            advice("do Step 3.5").starts_with("Step 3.5")
                && advice("do Step 3.5").lines().count() == 1
        );
        assert!(
            advice("看看验收单").contains("checklist") && !advice("看看验收单").contains("Step 8")
        );
        assert_eq!(advice("a specific explanation"), "");
    }

    #[test]
    fn a_projects_patterns_may_be_regular_expressions() {
        let vocabulary = "| P1 | ticket\\s*\\d+ / c++ | Look it up |\r\n| **p0** | `(ship\\|release) it` / 发.?版 | Read RELEASE |\r\n";
        let advice = |text| Prompt::new(text).own_advice(vocabulary).unwrap();
        assert_eq!(
            advice("Ticket 12: release it"),
            ["Read RELEASE", "Look it up"]
        );
        assert_eq!(advice("发个版"), ["Read RELEASE"]);
        assert!(advice("a ticket for the relationship item").is_empty());
    }
}
