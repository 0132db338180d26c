//! The tree that PowerShell is parsed into.

#[derive(Debug)]
pub enum Node {
    Text(String),
    /// Pieces of one string.
    Joined(Vec<Node>),
    /// In lower case, with its drive: `env:temp`.
    Variable(String),
    /// Statements or items, whose values follow one another.
    Sequence(Vec<Node>),
    /// Evaluated for its effects only: conditions and indexes.
    Silent(Box<Node>),
    /// A statement, and the line that it starts on.
    Statement(u32, Box<Node>),
    Not(Box<Node>),
    /// Conditions and bodies, of which one runs. An `else` has no condition.
    If(Vec<(Option<Node>, Node)>),
    /// The subject, unless options change how it is compared, and each arm's pattern and body.
    Switch(Option<Box<Node>>, Vec<(Node, Node)>),
    /// A body that may run any number of times: of a loop, a `catch` or a `trap`.
    Maybe(Box<Node>),
    /// `return`, `exit` or `throw`, with its value.
    Leave(Box<Node>),
    /// A script block's source. It is data until something invokes it.
    Block(String),
    Table(Vec<(Node, Node)>),
    Type(String),
    /// A value and the members taken from it.
    Chain(Box<Node>, Vec<Member>),
    /// Operators from left to right; precedence does not matter to effects.
    Operation(Box<Node>, Vec<(String, Node)>),
    Command(Vec<Node>),
    /// `-Name` or `-Name:value`, as written.
    Parameter(String, Option<Box<Node>>),
    Splat(String),
    /// A stage that takes the pipeline's output; `stdout` is false for the other streams.
    Redirect {
        target: Box<Node>,
        append: bool,
        stdout: bool,
    },
    Pipeline(Vec<Node>),
    Assign {
        target: Box<Node>,
        append: bool,
        value: Box<Node>,
    },
    ForEach {
        name: String,
        items: Box<Node>,
        body: Box<Node>,
    },
    /// `param(…)`: variables, or assignments that give their defaults.
    Parameters(Vec<Node>),
    Function {
        name: String,
        source: String,
    },
}

#[derive(Debug)]
pub struct Member {
    /// In lower case; empty for an index.
    pub name: String,
    pub args: Option<Vec<Node>>,
}

impl Node {
    /// The only node, or else all of them as one.
    pub(super) fn single_or(mut nodes: Vec<Self>, many: fn(Vec<Self>) -> Self) -> Self {
        if nodes.len() == 1 {
            nodes.remove(0)
        } else {
            many(nodes)
        }
    }
}
