//! Keeps the differences that two systems really show.

use serde_json::Value;

use super::comparison::{Comparison, Difference};

impl Comparison {
    /// The words to put to both systems.
    pub fn witnesses(&self) -> Vec<Value> {
        let differences = self.differences.iter().flat_map(|difference| &difference.words);
        differences.chain(self.renamed.keys().map(|name| &self.renamed_at[name])).cloned().collect()
    }

    /// Takes each system's answers to the [witnesses](Self::witnesses).
    pub fn confirm(&mut self, ours: &[Value], theirs: &[Value]) {
        let (claimed, renamed) =
            (std::mem::take(&mut self.differences), std::mem::take(&mut self.renamed));
        let (mut answers, mut misfits) = (ours.iter().zip(theirs), 0);
        let of_differences =
            Vec::from_iter(answers.by_ref().take(claimed.iter().map(|it| it.words.len()).sum()));
        let mut shown = Vec::new();
        for ((from, to), (a, b)) in renamed.into_iter().zip(answers) {
            if [a, b].map(|it| it.as_array().and_then(|it| it.last()?.as_str()))
                == [Some(&*from), Some(&*to)]
            {
                self.renamed.insert(from, to);
            } else {
                misfits += 1;
                shown.push((self.renamed_at[&from].clone(), a, b));
            }
        }
        let mut answers = of_differences.into_iter();
        for mut group in claimed {
            let asked = std::mem::take(&mut group.words);
            // Members that were not asked may be real, though these are not.
            let has_more = group.count as usize > asked.len();
            for (word, (a, b)) in asked.into_iter().zip(answers.by_ref()) {
                match self.first_difference(&word, a, b) {
                    Some(real) if real.word == word && real.is_like(&group) => {
                        group.words.push(word)
                    }
                    _ => {
                        (misfits, group.count) = (misfits + 1, group.count.saturating_sub(1));
                        shown.push((word, a, b));
                    }
                }
            }
            match group.words.first().cloned() {
                Some(word) if word == group.word => self.differences.push(group),
                Some(word) => self.differences.push(Difference { word, parting: None, ..group }),
                None => self.complete &= !has_more,
            }
        }
        // Where a model is wrong, the systems may differ all the same.
        for (word, a, b) in shown {
            let real = self.first_difference(&word, a, b);
            let is_new = |real: &Difference| {
                !self.differences.iter().any(|known| known.words.contains(&real.word))
            };
            let real = real.filter(is_new);
            self.differences.extend(real);
        }
        self.differences.sort_by_key(Difference::length);
        self.unconfirmed = Some(misfits);
        self.equivalent = self.differences.is_empty() && self.renamed.is_empty();
    }

    fn first_difference(&self, word: &Value, a: &Value, b: &Value) -> Option<Difference> {
        let (Some(ours), Some(theirs), Some(inputs)) =
            (a.as_array(), b.as_array(), word.as_array())
        else {
            return (a != b).then(|| Difference::alone(word.clone(), a.clone(), b.clone()));
        };
        let is_alike =
            |(a, b): (&Value, &Value)| match a.as_str().and_then(|it| self.renamed.get(it)) {
                Some(renamed) => b == renamed,
                None => a == b,
            };
        let at = ours.iter().zip(theirs).position(|pair| !is_alike(pair))?;
        Some(Difference::alone(inputs[..=at].into(), ours[at].clone(), theirs[at].clone()))
    }
}

impl Difference {
    fn is_like(&self, other: &Self) -> bool {
        (&self.a, &self.b) == (&other.a, &other.b)
    }
}
