//! `find` and `fd`. What they would find is written as patterns, such as `root/**/*.log`.

use crate::effects::Gap;
use crate::programs::holes::{is_hole, unknown};
use crate::programs::launchers::run_filled;
use crate::programs::table::{allow_all_but, unknown_option};
use crate::programs::{Call, Code, Language, System};
use crate::tool::Dialect;
use crate::wordlist::in_list;

#[derive(Default)]
struct Selection {
    names: Vec<String>,
    /// From `-path`: a folder that the match lies in.
    within: String,
    shallow: bool,
    /// Selects only empty files and folders, or links, so nothing is lost with them.
    is_only_empty: bool,
    pruned: bool,
}

impl Selection {
    /// The size of the patterns that `word` acts on.
    fn cost(&self, roots: &[&str], word: &str) -> usize {
        if !in_list("-delete -exec -execdir -ok -okdir", word) {
            return 0;
        }
        let (roots_size, names_size): (usize, usize) = (
            roots
                .iter()
                .map(|root| root.len() + self.within.len())
                .sum(),
            self.names.iter().map(String::len).sum(),
        );
        roots_size * self.names.len().max(1) + names_size * roots.len()
    }

    fn patterns(&self, roots: &[&str]) -> Vec<String> {
        if self.is_only_empty {
            return vec![unknown()];
        }
        let between = if self.shallow { "/" } else { "/**/" };
        let every = ["*".to_owned()];
        let names = if self.names.is_empty() {
            &every[..]
        } else {
            &self.names
        };
        let pattern = |root: &str, name: &str| {
            [root.trim_end_matches('/'), between, &self.within, name].concat()
        };
        roots
            .iter()
            .flat_map(|root| names.iter().map(|name| pattern(root, name)))
            .collect()
    }
}

pub fn find(system: &mut dyn System, call: &Call) -> Option<String> {
    let mut words = call
        .args
        .iter()
        .map(String::as_str)
        .skip_while(|word| in_list("-H -L -P -E", word))
        .peekable();
    let mut roots: Vec<_> =
        std::iter::from_fn(|| words.next_if(|word| !word.starts_with(['-', '(', '!']))).collect();
    if roots.is_empty() {
        roots.push(".");
    }
    for root in &roots {
        system.inspect(root);
    }
    let (mut selection, mut negated, mut output) = (Selection::default(), false, None);
    let (mut open, mut printed) = (0, Vec::new());
    while let Some(word) = words
        .next()
        .filter(|word| system.spend(selection.cost(&roots, word)))
    {
        match word {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-regex" | "-iregex"
                if negated =>
            {
                _ = words.next()
            }
            "-name" | "-iname" => selection.names.extend(words.next().map(Into::into)),
            "-path" | "-ipath" | "-wholename" => {
                let path = words
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches("./")
                    .trim_start_matches("*/");
                match path
                    .strip_suffix("/*")
                    .or(path.strip_suffix('*'))
                    .filter(|folder| !folder.is_empty())
                {
                    Some(folder) => selection.within = format!("{folder}/"),
                    None => selection.names.push(path.into()),
                }
            }
            "-regex" | "-iregex" | "-inum" | "-samefile" => {
                selection.names.extend(words.next().map(|_| unknown()))
            }
            "-maxdepth" => selection.shallow = words.next() == Some("1"),
            "-empty" | "-xtype" => selection.is_only_empty |= !negated,
            "-type" | "-size" => {
                let value = words.next().filter(|_| !negated).unwrap_or("?");
                selection.is_only_empty |= in_list("l s 0 0c", value);
            }
            // What was selected so far is what the search skips.
            "-prune" if words.peek() == Some(&"-o") => {
                (selection.names, selection.within) = Default::default();
                selection.pruned = true;
            }
            "-print" | "-print0" if open == 0 && system.spend(selection.cost(&roots, "-exec")) => {
                *output.get_or_insert_with(String::new) +=
                    &(selection.patterns(&roots).join("\n") + "\n");
            }
            "(" => open += 1,
            ")" => open -= 1,
            // Outside brackets, each alternative has its own tests and its own action.
            "-o" | "-or" if open == 0 => {
                if !std::mem::take(&mut selection.pruned)
                    && system.spend(selection.cost(&roots, "-exec"))
                {
                    printed.append(&mut selection.patterns(&roots));
                }
                selection = Selection {
                    shallow: selection.shallow,
                    ..Selection::default()
                };
            }
            "-delete" => selection
                .patterns(&roots)
                .iter()
                .for_each(|found| system.delete(found, false)),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let command: Vec<_> = words
                    .by_ref()
                    .take_while(|word| !in_list("; + \\;", word))
                    .map(String::from)
                    .collect();
                for found in selection.patterns(&roots) {
                    *output.get_or_insert_with(String::new) +=
                        &run_filled(system, &command, "{}", &found);
                }
            }
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                unknown_option(system, call, &word[1..])
            }
            "-newer" | "-mtime" | "-mmin" | "-user" | "-perm" | "-printf" | "-mindepth" => {
                _ = words.next()
            }
            _ if word.trim_start_matches('-').starts_with(is_hole) => system.gap(Gap::UnknownValue),
            _ => {}
        }
        negated = in_list("! -not", word) || (negated && word == "(");
    }
    Some(output.unwrap_or_else(|| {
        if system.spend(selection.cost(&roots, "-exec")) {
            printed.append(&mut selection.patterns(&roots));
            printed.join("\n")
        } else {
            unknown()
        }
    }))
}

pub fn fd(system: &mut dyn System, call: &Call) -> Option<String> {
    let split = call
        .args
        .iter()
        .position(|word| in_list("-x --exec --exec-batch", word));
    let (own, command) = call.args.split_at(split.unwrap_or(call.args.len()));
    let args = call
        .with_args(own)
        .parse("e t E d extension type exclude max-depth");
    allow_all_but(system, &call.with_args(own), &args, "x X exec exec-batch");
    let mut selection = Selection {
        names: args
            .values("e extension")
            .map(|extension| format!("*.{extension}"))
            .collect(),
        ..Selection::default()
    };
    if !matches!(args.operand(0), "." | "") {
        selection.names = vec![args.operand(0).replace(['^', '$', '\\'], "")];
    }
    let roots = if args.operands.len() > 1 {
        args.operands_from(1)
    } else {
        &["."]
    };
    for root in roots {
        system.inspect(root);
    }
    if !system.spend(selection.cost(roots, "-exec")) {
        return None;
    }
    let found = selection.patterns(roots);
    let Some((_, command)) = command.split_first() else {
        return Some(found.join("\n"));
    };
    let mut command = command.to_vec();
    if !command.iter().any(|word| word.contains("{}")) {
        command.push("{}".into());
    }
    let each = found
        .iter()
        .map(|found| run_filled(system, &command, "{}", found));
    Some(each.collect())
}

pub fn forfiles(system: &mut dyn System, call: &Call) -> Option<String> {
    let value = |switch| {
        call.args
            .windows(2)
            .find(|pair| in_list(switch, &pair[0]))
            .map(|pair| pair[1].as_str())
    };
    let names = value("/m").map(Into::into).into_iter().collect();
    let selection = Selection {
        names,
        shallow: !call.has_arg("/s"),
        ..Selection::default()
    };
    let found = selection
        .patterns(&[&system.resolve(value("/p").unwrap_or("."))])
        .concat();
    let Some(line) = value("/c").filter(|line| system.spend(line.len() * found.len())) else {
        return Some(found);
    };
    let quoted = format!("\"{found}\"");
    let line = ["@path", "@file", "@PATH", "@FILE"]
        .iter()
        .fold(line.to_owned(), |line, slot| line.replace(slot, &quoted));
    let code = Code::inline(
        Language::Shell(Dialect::Cmd),
        line.trim_start_matches("cmd /c"),
    );
    Some(system.run_code(&code, ""))
}
