use scenekeep_tests::scratch::{Scratch, document};

#[test]
fn each_limit_of_an_export_holds_at_its_edge_and_names_its_key() {
    let parent = document("material", 2, r#""textures": {"a": "a.png"}"#);
    let child = document("material", 1, r#""parent": "p", "resources": {"p": {"path": "b.material"}}"#);
    let (larger, both) = (child.len(), child.len() + parent.len());
    let scratch =
        Scratch::with([("a.material", &child), ("b.material", &parent), ("a.png", &"x".repeat(1000))]);
    for (key, edge) in [
        ("documents", 2),
        ("documentBytes", larger),
        ("workspaceBytes", both),
        ("files", 3),
        ("fileBytes", 1000),
        ("totalBytes", both + 1000),
        ("depth", 2),
    ] {
        let check = |value: usize| {
            scratch.write("plan.json", format!(r#"{{"format": "scenekeep.export", "version": 1, "roots": ["a.material"], "limits": {{"{key}": {value}}}}}"#));
            scratch.json("check plan.json")["problems"].clone()
        };
        assert_eq!(check(edge), serde_json::json!([]), "{key}");
        let problem = &check(edge - 1)[0];
        assert!(
            problem["code"] == "limit-exceeded"
                && problem["message"].as_str().unwrap().contains(&format!("`{key}`")),
            "{key}: {problem}"
        );
    }
}
