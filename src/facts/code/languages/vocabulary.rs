//! The names that code can use without touching the project, and the ways in which it makes its own.

pub struct Vocabulary {
    /// Each node that declares names, with the field that holds them. With no field, all of it does.
    pub bindings: &'static [(&'static str, &'static str)],
    /// Built-in names that only compute. Whatever can read a file or start a process is left out.
    pub standard: &'static [&'static str],
    pub methods: Methods,
}

/// Where a project can put methods of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Methods {
    /// On the values that its code makes.
    Values,
    /// On its types, however a value of one is made.
    Types,
    /// On built-in types too, and behind operators.
    Anything,
}

pub const UNKNOWN: Vocabulary = Vocabulary { bindings: &[], standard: &[], methods: Methods::Anything };

pub const PYTHON: Vocabulary = Vocabulary {
    bindings: &[
        ("assignment", "left"),
        ("for_statement", "left"),
        ("for_in_clause", "left"),
        ("named_expression", "name"),
        ("function_definition", "name"),
        ("class_definition", "name"),
        ("parameters", ""),
        ("lambda_parameters", ""),
        ("as_pattern_target", ""),
    ],
    standard: &[
        "len", "str", "int", "float", "bool", "list", "dict", "set", "tuple", "range", "enumerate", "zip",
        "sorted", "reversed", "sum", "min", "max", "abs", "round", "any", "all", "isinstance", "print",
        "json", "re", "math", "datetime", "timedelta", "Exception", "ValueError", "TypeError", "KeyError",
        "RuntimeError", "Mock", "MagicMock", "AsyncMock",
    ],
    methods: Methods::Values,
};

pub const JAVASCRIPT: Vocabulary = Vocabulary {
    bindings: &[
        ("variable_declarator", "name"),
        ("for_in_statement", "left"),
        ("function_declaration", "name"),
        ("class_declaration", "name"),
        ("arrow_function", "parameter"),
        ("formal_parameters", ""),
        ("catch_clause", "parameter"),
    ],
    standard: &[
        "JSON", "Math", "Object", "Array", "String", "Number", "Boolean", "Date", "RegExp", "Map", "Set",
        "Record", "Promise", "Error", "parseInt", "parseFloat", "isNaN", "NaN", "Infinity", "console", "vi",
        "jest",
    ],
    methods: Methods::Values,
};

pub const GO: Vocabulary = Vocabulary {
    bindings: &[
        ("short_var_declaration", "left"),
        ("var_spec", "name"),
        ("const_spec", "name"),
        ("range_clause", "left"),
        ("parameter_declaration", "name"),
    ],
    standard: &[
        "t", "testing", "T", "string", "int", "int64", "float64", "bool", "byte", "rune", "error", "any",
        "len", "make", "append", "fmt", "strings", "strconv", "errors", "time", "json", "bytes", "regexp",
        "sort", "slices", "math",
    ],
    methods: Methods::Types,
};

pub const RUST: Vocabulary = Vocabulary {
    bindings: &[("let_declaration", "pattern"), ("for_expression", "pattern"), ("closure_parameters", "")],
    standard: &[
        "vec", "Vec", "String", "Some", "Ok", "format", "println", "matches", "to_string", "to_owned",
        "into", "from", "new", "len", "is_empty", "is_some", "is_none", "unwrap", "as_ref", "as_deref",
        "as_str", "contains", "starts_with", "ends_with", "iter", "push", "trim", "to_lowercase",
    ],
    methods: Methods::Anything,
};

pub const JAVA: Vocabulary = Vocabulary {
    bindings: &[("variable_declarator", "name"), ("enhanced_for_statement", "name")],
    standard: &["String", "Integer", "Math", "List", "Map", "Set", "Arrays", "System"],
    methods: Methods::Types,
};

pub const KOTLIN: Vocabulary = Vocabulary {
    bindings: &[("variable_declaration", "")],
    standard: &["println", "listOf", "mapOf", "setOf", "contains", "String", "Int"],
    methods: Methods::Anything,
};

pub const CSHARP: Vocabulary = Vocabulary {
    bindings: &[("variable_declarator", "name"), ("foreach_statement", "left")],
    standard: &["Console", "WriteLine", "Math", "Contains"],
    methods: Methods::Anything,
};

pub const SWIFT: Vocabulary = Vocabulary {
    bindings: &[("property_declaration", "name")],
    standard: &["print", "contains", "String", "Int"],
    methods: Methods::Anything,
};

pub const PHP: Vocabulary = Vocabulary {
    bindings: &[("assignment_expression", "left")],
    standard: &["count", "strlen", "in_array"],
    methods: Methods::Values,
};

pub const RUBY: Vocabulary = Vocabulary {
    bindings: &[("assignment", "left"), ("block_parameters", "")],
    standard: &[
        "puts", "eq", "be", "be_truthy", "be_nil", "include", "include?", "size", "length", "each", "map",
        "split", "join",
    ],
    methods: Methods::Anything,
};
