//! The variables that a command sets.

use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Variable {
    pub values: Vec<String>,
    /// It has this value on every path through the command, so a test of it can be decided.
    pub is_sure: bool,
}

#[derive(Default)]
pub struct Variables {
    values: BTreeMap<String, Variable>,
    /// Earlier values, to undo a subshell's assignments without copying every variable.
    undo_log: Vec<(String, Option<Variable>)>,
    /// Since this was last cleared, a value was used that is not sure.
    pub used_unsure: bool,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.values.get(name)
    }

    pub fn values(&self, name: &str) -> Option<&Vec<String>> {
        self.get(name).map(|variable| &variable.values)
    }

    pub fn set(&mut self, name: &str, values: Vec<String>) {
        let is_sure = !self.used_unsure;
        self.restore(name, Some(Variable { values, is_sure }));
    }

    pub fn restore(&mut self, name: &str, variable: Option<Variable>) {
        let before = match variable {
            Some(variable) => self.values.insert(name.into(), variable),
            None => self.values.remove(name),
        };
        self.undo_log.push((name.into(), before));
    }

    pub fn mark_unsure(&mut self, name: &str) {
        if let Some(variable) = self.values.get_mut(name) {
            variable.is_sure = false;
        }
    }

    pub fn mark(&self) -> usize {
        self.undo_log.len()
    }

    pub fn undo_since(&mut self, mark: usize) {
        for (name, before) in self.undo_log.drain(mark..).rev() {
            match before {
                Some(variable) => self.values.insert(name, variable),
                None => self.values.remove(&name),
            };
        }
    }

    /// Marks all that was assigned since `mark` as unsure.
    pub fn mark_unsure_since(&mut self, mark: usize) {
        for (name, _) in &self.undo_log[mark..] {
            if let Some(variable) = self.values.get_mut(name) {
                variable.is_sure = false;
            }
        }
    }

    /// The paths that assignments since `mark` replaced, by name.
    pub fn paths_replaced_since(&self, mark: usize) -> Vec<(String, String)> {
        let replaced = self.undo_log[mark..]
            .iter()
            .take(16)
            .filter_map(|(name, before)| match &before.as_ref()?.values[..] {
                [value] if value.contains('/') && name != "OLDPWD" && name != "DIRSTACK" => {
                    Some((name.clone(), value.clone()))
                }
                _ => None,
            });
        replaced.collect()
    }
}
