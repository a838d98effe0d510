//! DOT's grammar, keeping only what says something about a machine.

use std::borrow::Cow;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::label::has_second_part;
use super::lexer::{Id, Lexer, Quoting, Token};
use super::{Fault, MAX_TRANSITIONS};

const MAX_NESTING: usize = 64;
const KEYWORDS: [&str; 4] = ["subgraph", "node", "edge", "graph"];

/// The distinct texts on nodes, each with whether it is HTML.
type Captions<'a> = IndexSet<(Cow<'a, str>, bool), FxBuildHasher>;

/// What a node's attributes say about its part in the machine.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub red: bool,
    pub shapeless: bool,
    pub invisible: bool,
    pub accepting: bool,
    /// Whether it has two outlines, which is another way to draw it as accepting.
    pub outlined: bool,
    pub has_output: bool,
    /// Its `label`, as an index into [`Graph::captions`].
    pub caption: Option<usize>,
    /// Its `output` or `xlabel`, likewise.
    pub output: Option<usize>,
}

impl Look {
    fn with<'a>(mut self, attributes: &[(Id<'a>, Id<'a>)], captions: &mut Captions<'a>) -> Self {
        for (key, value) in attributes {
            let html = value.quoting == Quoting::Html;
            let mut caption = || captions.insert_full((value.text.clone(), html)).0;
            let is =
                |names: &[&str]| names.iter().any(|name| value.text.eq_ignore_ascii_case(name));
            match key.text.to_ascii_lowercase().as_str() {
                "color" => self.red = is(&["red", "#ff0000"]),
                "shape" => {
                    self.shapeless = is(&["none", "point", "plain", "plaintext"]);
                    self.accepting = is(&["doublecircle", "doubleoctagon", "doubleoval"]);
                }
                "peripheries" => self.outlined = is(&["2"]),
                "style" => self.invisible = is(&["invis", "invisible"]),
                "label" => {
                    self.has_output |= has_second_part(&value.text, html);
                    self.caption = Some(caption());
                }
                "output" | "xlabel" if !value.text.is_empty() => {
                    (self.has_output, self.output) = (true, Some(caption()));
                }
                _ => {}
            }
        }
        self
    }
}

pub(super) struct Node {
    pub offset: usize,
    pub look: Look,
}

pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// An index into [`Graph::labels`].
    pub label: Option<usize>,
    pub offset: usize,
}

/// Nodes, edges and distinct labels, each in the order that the file first names them.
#[derive(Default)]
pub(super) struct Graph<'a> {
    pub nodes: IndexMap<Cow<'a, str>, Node, FxBuildHasher>,
    pub edges: Vec<Edge>,
    /// Each label's text and whether it is HTML, with the offset of its first use.
    pub labels: IndexMap<(Cow<'a, str>, bool), usize, FxBuildHasher>,
    pub captions: Captions<'a>,
}

/// What `node […]` and `edge […]` have set in a subgraph.
#[derive(Clone, Copy, Default)]
struct Defaults {
    look: Look,
    label: Option<usize>,
}

/// A subgraph. One with a name can be opened again, and goes on from where it was closed.
#[derive(Default)]
struct Scope<'a> {
    /// Those that it has set itself.
    look: Option<Look>,
    label: Option<usize>,
    nodes: BTreeSet<usize>,
    named: FxHashMap<Cow<'a, str>, Scope<'a>>,
}

impl Scope<'_> {
    fn defaults(&self, outer: Defaults) -> Defaults {
        Defaults { look: self.look.unwrap_or(outer.look), label: self.label.or(outer.label) }
    }
}

pub(super) fn parse(text: &str) -> Result<Graph<'_>, Fault> {
    let mut lexer = Lexer::new(text);
    let (token, offset) = lexer.next()?;
    let mut parser = Parser { lexer, token, offset, depth: 0, graph: Graph::default() };
    parser.eat_keyword("strict")?;
    if !parser.eat_keyword("digraph")? {
        return Err(parser.expected("`digraph`"));
    }
    parser.name()?;
    parser.block(&mut Scope::default(), Defaults::default())?;
    parser.eat(b';')?;
    if parser.token != Token::End {
        return Err(parser.expected("the end of the file after the graph"));
    }
    Ok(parser.graph)
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    offset: usize,
    /// How many subgraphs are open.
    depth: usize,
    graph: Graph<'a>,
}

impl<'a> Parser<'a> {
    /// Statements in braces.
    fn block(&mut self, scope: &mut Scope<'a>, outer: Defaults) -> Result<(), Fault> {
        if !self.eat(b'{')? {
            return Err(self.expected("`{`"));
        }
        while !self.eat(b'}')? {
            let defaults = scope.defaults(outer);
            if self.eat_keyword("node")? {
                let attributes = self.attributes()?;
                scope.look = Some(defaults.look.with(&attributes, &mut self.graph.captions));
            } else if self.eat_keyword("edge")? {
                scope.label = self.edge_label()?.or(scope.label);
            } else if self.eat_keyword("graph")? {
                self.attributes()?;
            } else if self.at_assignment() {
                self.advance()?;
                self.advance()?;
                self.id("a value")?;
            } else if !self.eat(b';')? && !self.eat(b',')? {
                self.statement(scope, defaults)?;
            }
        }
        Ok(())
    }

    /// Nodes, a subgraph, or a chain of those with an edge from each node to each of the next.
    fn statement(&mut self, scope: &mut Scope<'a>, defaults: Defaults) -> Result<(), Fault> {
        let (offset, subgraph) = (self.offset, self.at_subgraph());
        let mut chain = vec![self.nodes(scope, defaults, "a node, an edge or `}`")?];
        while self.advance_if(self.token == Token::Arrow)? {
            chain.push(self.nodes(scope, defaults, "a node or a subgraph after `->`")?);
        }
        if let [nodes] = &chain[..] {
            let attributes = self.attributes()?;
            // Graphviz ignores the attributes that follow a subgraph.
            for &node in nodes.iter().filter(|_| !subgraph) {
                let look = &mut self.graph.nodes[node].look;
                *look = look.with(&attributes, &mut self.graph.captions);
            }
            return Ok(());
        }
        let label = self.edge_label()?.or(defaults.label);
        let edges = &mut self.graph.edges;
        for (tails, heads) in chain.iter().zip(&chain[1..]) {
            if tails.len().saturating_mul(heads.len()) > MAX_TRANSITIONS - edges.len() {
                return Err(Fault::too_many_transitions(offset));
            }
            for &from in tails {
                edges.extend(heads.iter().map(|&to| Edge { from, to, label, offset }));
            }
        }
        Ok(())
    }

    /// The nodes of a subgraph, or a list of nodes between commas.
    fn nodes(
        &mut self,
        scope: &mut Scope<'a>,
        defaults: Defaults,
        wanted: &str,
    ) -> Result<Vec<usize>, Fault> {
        let mut nodes = Vec::new();
        if self.at_subgraph() {
            nodes = self.subgraph(scope, defaults)?;
        } else {
            loop {
                let name = self.id(wanted)?;
                nodes.push(self.node(name, defaults.look)?);
                // A comma may also part two statements.
                if !self.eat(b',')? || !self.at_node() {
                    break;
                }
            }
        }
        if self.depth > 0 {
            scope.nodes.extend(&nodes);
        }
        Ok(nodes)
    }

    fn subgraph(&mut self, outer: &mut Scope<'a>, defaults: Defaults) -> Result<Vec<usize>, Fault> {
        if self.depth == MAX_NESTING {
            let message = format!("subgraphs are nested more than {MAX_NESTING} deep");
            return Err(Fault::new(self.offset, message));
        }
        self.eat_keyword("subgraph")?;
        let scope = match self.name()? {
            Some(name) => outer.named.entry(name.text).or_default(),
            None => &mut Scope::default(),
        };
        self.depth += 1;
        self.block(scope, defaults)?;
        self.depth -= 1;
        Ok(scope.nodes.iter().copied().collect())
    }

    fn at_subgraph(&self) -> bool {
        self.token.is_keyword("subgraph") || self.token == Token::Punctuation(b'{')
    }

    fn at_assignment(&self) -> bool {
        matches!(self.token, Token::Id(_))
            && matches!(self.lexer.clone().next(), Ok((Token::Punctuation(b'='), _)))
    }

    fn at_node(&self) -> bool {
        let keyword = KEYWORDS.iter().any(|keyword| self.token.is_keyword(keyword));
        matches!(self.token, Token::Id(_)) && !keyword && !self.at_assignment()
    }

    /// The name that a graph may have.
    fn name(&mut self) -> Result<Option<Id<'a>>, Fault> {
        match self.token {
            Token::Id(_) => self.id("a name").map(Some),
            _ => Ok(None),
        }
    }

    fn node(&mut self, name: Id<'a>, look: Look) -> Result<usize, Fault> {
        while self.eat(b':')? {
            self.id("a port")?;
        }
        let entry = self.graph.nodes.entry(name.text);
        let index = entry.index();
        entry.or_insert(Node { offset: name.offset, look });
        Ok(index)
    }

    fn edge_label(&mut self) -> Result<Option<usize>, Fault> {
        let attributes = self.attributes()?;
        let label = attributes.into_iter().rfind(|(key, _)| key.text.eq_ignore_ascii_case("label"));
        Ok(label.map(|(_, Id { text, quoting, offset })| {
            let entry = self.graph.labels.entry((text, quoting == Quoting::Html));
            let index = entry.index();
            entry.or_insert(offset);
            index
        }))
    }

    fn attributes(&mut self) -> Result<Vec<(Id<'a>, Id<'a>)>, Fault> {
        let mut attributes = Vec::new();
        while self.eat(b'[')? {
            while !self.eat(b']')? {
                let key = self.id("an attribute or `]`")?;
                if !self.eat(b'=')? {
                    return Err(self.expected("`=` (a value with spaces needs quotes)"));
                }
                attributes.push((key, self.id("a value")?));
                while self.eat(b',')? || self.eat(b';')? {}
            }
        }
        Ok(attributes)
    }

    fn advance(&mut self) -> Result<Token<'a>, Fault> {
        let (token, offset) = self.lexer.next()?;
        self.offset = offset;
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn eat(&mut self, mark: u8) -> Result<bool, Fault> {
        self.advance_if(matches!(self.token, Token::Punctuation(found) if found == mark))
    }

    fn eat_keyword(&mut self, keyword: &str) -> Result<bool, Fault> {
        self.advance_if(self.token.is_keyword(keyword))
    }

    fn advance_if(&mut self, wanted: bool) -> Result<bool, Fault> {
        if wanted {
            self.advance()?;
        }
        Ok(wanted)
    }

    fn id(&mut self, wanted: &str) -> Result<Id<'a>, Fault> {
        if matches!(self.token, Token::Id(_))
            && let Token::Id(id) = self.advance()?
        {
            return Ok(id);
        }
        Err(self.expected(wanted))
    }

    fn expected(&self, wanted: &str) -> Fault {
        Fault::new(self.offset, format!("expected {wanted}, found {}", self.token.describe()))
    }
}
