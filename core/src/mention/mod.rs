//! Mentions: the paths of project files inside strings, in content whose format no provider knows.
