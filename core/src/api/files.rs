//! The operations that bring files into a project, and take them out.
