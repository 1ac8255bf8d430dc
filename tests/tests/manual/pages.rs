//! The pages, their blocks of code and their links.

use std::fs;

use scenekeep_tests::scratch::repository;

/// Each page's path in the repository, and its text.
pub fn pages() -> Vec<(String, String)> {
    let names = fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let paths = names.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}"));
    let paths = paths.chain(["README.md", "tests/README.md"].map(String::from));
    paths.map(|path| (path.clone(), fs::read_to_string(repository(&path)).unwrap())).collect()
}

/// Each fenced block's language and code.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap_or((block, "")))
}

fn anchors(page: &str) -> Vec<String> {
    let headings = page
        .lines()
        .filter_map(|line| line.trim_start_matches('#').strip_prefix(' ').filter(|_| line.starts_with('#')));
    let kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    headings
        .map(|title| title.to_lowercase().chars().filter(kept).collect::<String>().replace(' ', "-"))
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_its_heading_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    for (path, page) in pages() {
        assert!(path == "README.md" || readme.contains(&format!("]({path})")), "{path}");
        for link in page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { repository(&path) } else { repository(&path).with_file_name(file) };
            assert!(target.exists(), "{path}: {link}");
            let has_heading =
                || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|anchor| anchor == heading);
            assert!(heading.is_empty() || has_heading(), "{path}: {link}");
        }
    }
}
