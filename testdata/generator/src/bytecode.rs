//! Stand-ins for compiled shaders, which Scenekeep copies but never reads.

/// The first bytes are not UTF-8 and the line ends are mixed, so a tool that treats the file as text damages it.
pub fn placeholder(stage: &str) -> Vec<u8> {
    [b"\xff\0\r\nplaceholder bytecode: ", stage.as_bytes(), b"\n"].concat()
}
