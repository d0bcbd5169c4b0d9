/// A mistake in a surface shader. It prints as `water.wgsl:12:5: message`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}:{column}: {message}")]
#[non_exhaustive]
pub struct ShaderError {
    /// The name that the shader was given.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

/// A mistake, and the offset of its first byte.
pub(super) struct Fault {
    pub offset: usize,
    pub message: String,
}

impl Fault {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self {
            offset,
            message: message.into(),
        }
    }

    pub fn at(span: naga::Span, message: impl Into<String>) -> Self {
        Self::new(span.to_range().unwrap_or_default().start, message)
    }

    pub fn in_file(self, file: &str, source: &str) -> ShaderError {
        let before = &source[..source.floor_char_boundary(self.offset)];
        let column = 1 + before
            .chars()
            .rev()
            .take_while(|&letter| letter != '\n')
            .count();
        ShaderError {
            file: file.to_owned(),
            line: 1 + before.matches('\n').count(),
            column,
            message: self.message,
        }
    }
}
