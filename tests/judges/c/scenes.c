#include "check.h"

static size_t find(const SkScene *scene, const char *id) {
    size_t at = 0;
    while (at < sk_scene_node_count(scene) && !is(sk_scene_node(scene, at)->id, id)) at++;
    CHECK(sk_scene_node(scene, at));
    return at;
}

static void the_resolved_scene(void) {
    SkSession *session;
    SkScene *scene;
    OK(sk_session_open("courtyard/levels/main.world", NULL, &session, &problems));
    FAILS(sk_scene_resolve(session, "gone.world", &scene, &problems), NULL);
    OK(sk_scene_resolve(session, NULL, &scene, &problems));
    OK(sk_session_close(session, &problems));
    CHECK(sk_scene_revision(scene) == 1 && !sk_scene_material(scene, SK_NONE));

    size_t hills = find(scene, "hills"), fountain = find(scene, "fountain");
    const SkNode *countryside = sk_scene_node(scene, find(scene, "countryside"));
    CHECK(countryside->parent == (int64_t)hills && countryside->instance == SK_NONE && countryside->shown);
    CHECK(countryside->translation[1] == 0 && countryside->world[13] == -0.05 && is(countryside->name, "Countryside"));

    const SkDrawing *terrain = sk_scene_drawing(scene, hills, 0), *model = sk_scene_drawing(scene, fountain, 0);
    CHECK(terrain->kind == SK_DRAWING_TERRAIN && is(terrain->path, "terrain/heights.png") && terrain->size[0] == 280);
    CHECK(terrain->slot_count == 2 && !terrain->slots[0].path && is(terrain->slots[1].path, "terrain/summits.png"));
    CHECK(model->kind == SK_DRAWING_MODEL && is(model->path, "models/fountain.glb") && !sk_scene_drawing(scene, fountain, 1));
    CHECK(sk_scene_drawing(scene, find(scene, "path"), 0)->kind == SK_DRAWING_PLANE);

    const SkMaterial *marble = sk_scene_material(scene, model->slots[0].material);
    CHECK(is(model->slots[0].name, "stone") && is(marble->name, "Marble") && is(marble->engine_shader, "pbr"));
    CHECK(was(sk_json_get(marble->values, "/roughness"), "0.45") && was(sk_json_get(marble->values, "/metallic"), "0"));
    char *entity = sk_scene_entity(scene, fountain);
    CHECK(was(sk_json_get(entity, "/components/landmark/surveyId"), "9182379272246532361"));
    sk_string_free(entity);
    sk_scene_free(scene);
}

static void bytes_in_and_out(void) {
    const char *world = "{\"format\": \"scenekeep.world\", \"version\": 1, \"id\": \"8f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11\","
                        "\"entities\": [{\"id\": \"crate\", \"components\": {\"mesh\": {\"shape\": \"box\"}}},"
                        "{\"id\": \"gate\", \"components\": {\"mesh\": {\"asset\": \"gone.glb\"}}}]}";
    SkFiles *files = sk_files_new(), *out;
    OK(sk_files_add(files, "a.world", world, strlen(world), &problems));
    FAILS(sk_convert(files, "a.world", "out/a.gltf", 0, &out, &problems), "missing-file");
    CHECK(!out);
    CHECK(ended(sk_convert(files, "a.world", "out/a.gltf", SK_CONVERT_KEEP_GOING, &out, &problems), SK_OK, "missing-file"));
    CHECK(sk_files_count(out) == 2 && is(sk_files_get(out, 0)->path, "out/a.gltf") && is(sk_files_get(out, 1)->path, "out/a.bin"));
    sk_files_free(files);

    OK(sk_convert(out, "out/a.gltf", "out/b.obj", 0, &files, &problems));
    CHECK(sk_files_get(files, 0)->content.size > 100);
    sk_files_free(files);
    sk_files_free(out);
}

static void packages(void) {
    const char *stack[] = {"courtyard.skpack", "patch.skpack"};
    SkPackage *package;
    SkBuffer *content, *written;
    FAILS(sk_package_open(stack + 1, 1, NULL, &package, &problems), "patch");
    SkPackageOptions few = {.size = sizeof few, .max_files = 3};
    FAILS(sk_package_open(stack, 2, &few, &package, &problems), "limit-exceeded");
    OK(sk_package_open(stack, 2, NULL, &package, &problems));
    char *build = sk_package_build(package);
    CHECK(strlen(build) == 64);
    sk_string_free(build);
    size_t at = 0;
    while (!is(sk_package_entry(package, at)->path, "sounds/bell.sound")) at++;
    const SkEntry *bell = sk_package_entry(package, at);
    CHECK(is(bell->kind, "scenekeep.sound") && is(bell->id, "2ee13769-bfa2-4472-8b82-8d1d628f013f"));
    CHECK(bell->dependency_count == 1 && is(bell->dependencies[0], "sounds/bell.wav"));
    CHECK(!sk_package_entry(package, sk_package_entry_count(package)));
    FAILS(sk_package_read(package, "gone", 0, 1, &content, &problems), "missing-file");
    OK(sk_package_read(package, "scripts/bell.lua", 3, UINT64_MAX, &content, &problems));
    sk_package_free(package);
    CHECK(holds(sk_buffer_bytes(content), "patched"));
    sk_buffer_free(content);

    SkFiles *files = sk_files_new();
    OK(sk_files_add(files, "hello.txt", "Hello", 5, &problems));
    OK(sk_package_write(files, "/Game/", SK_PACKAGE_STORE, &written, &problems));
    SkBytes bytes = sk_buffer_bytes(written);
    FAILS(sk_package_open_bytes(bytes.data, bytes.size - 1, NULL, &package, &problems), "corrupt");
    OK(sk_package_open_bytes(bytes.data, bytes.size, NULL, &package, &problems));
    char *prefix = sk_package_prefix(package);
    CHECK(is(prefix, "/Game/"));
    sk_string_free(prefix);
    sk_buffer_free(written);
    OK(sk_package_read(package, "/Game/hello.txt", 0, 4, &content, &problems));
    CHECK(holds(sk_buffer_bytes(content), "Hell"));
    sk_buffer_free(content);
    sk_package_free(package);
    sk_files_free(files);
}

void test_scenes(void) {
    the_resolved_scene();
    bytes_in_and_out();
    packages();
}
