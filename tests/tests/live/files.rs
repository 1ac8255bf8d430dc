//! The methods that make, import, remove and restore files.

use serde_json::json;

use super::fixture::{Live, WORLD};

#[test]
fn an_editor_makes_places_removes_and_restores() {
    let mut live = Live::claimed();
    let (prefab, file) = ("prefabs/well.prefab", json!({"paths": ["prefabs/well.prefab"]}));
    let id = live.result("new", json!({"path": prefab}))["id"].clone();
    assert_eq!(live.result("import", json!({"files": [prefab]}))["registered"][0]["id"], id);
    assert_eq!(
        live.result("registry.rename", json!({"asset": id, "name": "Well"}))["assets"][0]["name"],
        "Well"
    );

    assert_eq!(live.result("place", json!({"file": prefab}))["entity"], "well");
    live.result("saveProjectAs", json!({"destination": "/copy"}));
    assert!(!live.disk(WORLD).contains("well.prefab"));
    assert_eq!(
        live.result("deps", json!({"source": "/copy"}))["files"][WORLD]["uses"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|used| *used == prefab)
            .count(),
        1
    );
    live.result("save", json!({}));
    assert_eq!(live.refusal("rm", file.clone()), "-32000 in-use");
    live.result("undo", json!({}));
    live.result("save", json!({}));

    assert_eq!(live.result("rm", file.clone())["unregistered"][0]["id"], id);
    assert_eq!(live.result("versions", json!({}))["versions"][0]["path"], prefab);
    assert_eq!(live.result("restore", file)["registered"][0]["name"], "Well");
    live.result("registry.remove", json!({"asset": "Well"}));
    assert!(!live.result("registry.list", json!({})).to_string().contains(prefab));
    assert!(
        live.result("rm", json!({"unused": true}))["removed"].as_array().unwrap().contains(&json!(prefab))
    );
}
