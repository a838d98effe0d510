//! DOT's grammar, keeping only what says something about a machine.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Fault;
use super::lexer::{Id, Lexer, Quoting, Token};

const MAX_NESTING: usize = 64;

/// What a node's attributes say about its part in the machine.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub red: bool,
    pub shapeless: bool,
    pub invisible: bool,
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
}

/// What `node […]` and `edge […]` have set in a subgraph.
#[derive(Clone, Copy, Default)]
struct Defaults {
    look: Look,
    label: Option<usize>,
}

pub(super) fn parse(text: &str) -> Result<Graph<'_>, Fault> {
    let mut lexer = Lexer::new(text);
    let (token, offset) = lexer.next()?;
    let mut parser = Parser { lexer, token, offset, graph: Graph::default() };
    parser.eat_keyword("strict")?;
    if !parser.eat_keyword("digraph")? {
        return Err(parser.expected("`digraph`"));
    }
    parser.block(Defaults::default(), 0)?;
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
    graph: Graph<'a>,
}

impl<'a> Parser<'a> {
    /// An optional name, then statements in braces.
    fn block(&mut self, mut defaults: Defaults, depth: usize) -> Result<(), Fault> {
        if depth > MAX_NESTING {
            let message = format!("subgraphs are nested more than {MAX_NESTING} deep");
            return Err(Fault::new(self.offset, message));
        }
        if matches!(self.token, Token::Id(_)) {
            self.advance()?;
        }
        if !self.eat(b'{')? {
            return Err(self.expected("`{`"));
        }
        while !self.eat(b'}')? {
            if self.eat_keyword("subgraph")? || self.token == Token::Punctuation(b'{') {
                self.block(defaults, depth + 1)?;
            } else if self.eat_keyword("node")? {
                self.node_attributes(&mut defaults.look)?;
            } else if self.eat_keyword("edge")? {
                defaults.label = self.edge_label()?.or(defaults.label);
            } else if self.eat_keyword("graph")? {
                self.attributes(|_, _| ())?;
            } else if !self.eat(b';')? && !self.eat(b',')? {
                self.statement(defaults)?;
            }
        }
        Ok(())
    }

    /// A graph attribute, a node, or a chain of edges.
    fn statement(&mut self, defaults: Defaults) -> Result<(), Fault> {
        let first = self.id("a node, an edge or `}`")?;
        if self.eat(b'=')? {
            return self.id("a value").map(drop);
        }
        let offset = first.offset;
        let mut from = self.node(first, defaults.look)?;
        if self.token != Token::Arrow {
            let mut look = self.graph.nodes[from].look;
            self.node_attributes(&mut look)?;
            self.graph.nodes[from].look = look;
            return Ok(());
        }
        let chain = self.graph.edges.len();
        while self.token == Token::Arrow {
            self.advance()?;
            let name = self.id("one node after `->`")?;
            let to = self.node(name, defaults.look)?;
            self.graph.edges.push(Edge { from, to, label: None, offset });
            from = to;
        }
        let label = self.edge_label()?.or(defaults.label);
        self.graph.edges[chain..].iter_mut().for_each(|edge| edge.label = label);
        Ok(())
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

    fn node_attributes(&mut self, look: &mut Look) -> Result<(), Fault> {
        self.attributes(|key, value| {
            let is =
                |names: &[&str]| names.iter().any(|name| value.text.eq_ignore_ascii_case(name));
            match key.to_ascii_lowercase().as_str() {
                "color" => look.red = is(&["red", "#ff0000"]),
                "shape" => look.shapeless = is(&["none", "point", "plain", "plaintext"]),
                "style" => look.invisible = is(&["invis", "invisible"]),
                _ => {}
            }
        })
    }

    fn edge_label(&mut self) -> Result<Option<usize>, Fault> {
        let mut label = None;
        self.attributes(|key, value| {
            if key.eq_ignore_ascii_case("label") {
                label = Some(value);
            }
        })?;
        Ok(label.map(|Id { text, quoting, offset }| {
            let entry = self.graph.labels.entry((text, quoting == Quoting::Html));
            let index = entry.index();
            entry.or_insert(offset);
            index
        }))
    }

    fn attributes(&mut self, mut take: impl FnMut(&str, Id<'a>)) -> Result<(), Fault> {
        while self.eat(b'[')? {
            while !self.eat(b']')? {
                let key = self.id("an attribute or `]`")?;
                if !self.eat(b'=')? {
                    return Err(self.expected("`=` (a value with spaces needs quotes)"));
                }
                take(&key.text, self.id("a value")?);
                while self.eat(b',')? || self.eat(b';')? {}
            }
        }
        Ok(())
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
