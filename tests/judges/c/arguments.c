#include "check.h"

// Only a debug build has it.
SkStatus sk_debug_panic(SkProblems **problems);

// Gives every function `it` where an object belongs.
static void refuses(void *it) {
    SkMessage *message = it;
    SkClient *client = it;
    SkScene *scene = it;
    SkBuffer *buffer = it;
    SkHandle *handle = it;
    uint64_t mount = 1;
    SkLoader loader = {.size = sizeof loader};
    INVALID(sk_client_connect(it, NULL, NULL, &client, &problems), "SkSession");
    INVALID(sk_client_call(it, "status", NULL, &message, &problems), "SkClient");
    INVALID(sk_client_send(it, "{}", &problems), "SkClient");
    INVALID(sk_scene_resolve(it, NULL, &scene, &problems), "SkSession");
    INVALID(sk_package_read(it, "a", 0, 1, &buffer, &problems), "SkPackage");
    INVALID(sk_resources_mount_folder(it, "/", ".", &mount, &problems), "SkResources");
    INVALID(sk_resources_mount_package(it, "/", ".", NULL, &problems), "SkResources");
    INVALID(sk_resources_unmount(it, 1, &problems), "SkResources");
    INVALID(sk_resources_add_loader(it, &loader, &problems), "SkResources");
    INVALID(sk_resources_load(it, "a", NULL, 0, &handle, &problems), "SkResources");
    INVALID(sk_handle_wait(it, &problems), "SkHandle");
    CHECK(sk_problems_add(it, SK_SEVERITY_ERROR, NULL, "a", NULL, NULL, NULL) == SK_INVALID);
    CHECK(!message && !client && !scene && !buffer && !handle && !mount);

    CHECK(!sk_problems_count(it) && !sk_problems_get(it, 0) && !sk_buffer_bytes(it).data);
    CHECK(!sk_client_poll(it) && !sk_message_text(it) && !sk_message_attachment(it, 0).data);
    CHECK(!sk_scene_revision(it) && !sk_scene_node_count(it) && !sk_scene_node(it, 0) && !sk_scene_entity(it, 0));
    CHECK(!sk_scene_drawing(it, 0, 0) && !sk_scene_material_count(it) && !sk_scene_material(it, 0));
    CHECK(!sk_package_entry_count(it) && !sk_package_entry(it, 0) && !sk_resources_exists(it, "a"));
    CHECK(!sk_resources_dispatch(it) && !sk_resources_unload_unused(it) && !sk_resources_handle(it, 1));
    CHECK(!sk_handle_clone(it) && !sk_handle_key(it) && !sk_handle_name(it) && !sk_handle_state(it, true));
    CHECK(sk_handle_progress(it) == 0 && !sk_handle_wait_for(it, 0) && !sk_handle_dependency(it, "a"));
    CHECK(!sk_handle_unkeep(it) && !sk_handle_value(it) && !sk_value_custom(it) && !sk_value_bytes(it).data);
    CHECK(!sk_value_json(it) && !sk_value_texture_level(it, 0) && !sk_value_view(it, 0) && !sk_value_image(it, 0));

    sk_problems_free(it), sk_buffer_free(it), sk_client_free(it), sk_message_free(it), sk_scene_free(it);
    sk_package_free(it), sk_resources_free(it), sk_handle_free(it), sk_value_free(it);
}

static void options_of_other_releases(void) {
    SkResources *resources;
    // Valgrind would see a read past this.
    size_t *older = malloc(sizeof *older);
    *older = sizeof *older;
    OK(sk_resources_new((void *)older, &resources, &problems));
    sk_resources_free(resources);
    free(older);

    struct {
        SkResourcesOptions known;
        uint64_t added;
    } newer = {{.size = sizeof newer}, 0};
    OK(sk_resources_new(&newer.known, &resources, &problems));
    sk_resources_free(resources);
    newer.added = 1;
    INVALID(sk_resources_new(&newer.known, &resources, &problems), "does not have");

    SkResourcesOptions unsized = {0}, flagged = {.size = sizeof flagged, .flags = 64};
    INVALID(sk_resources_new(&unsized, &resources, &problems), "sizeof");
    INVALID(sk_resources_new(&flagged, &resources, &problems), "0x40");
}

void test_arguments(void) {
    SkFiles *files = sk_files_new(), *out;
    SkSession *session;
    SkPackage *package;
    SkBuffer *buffer;
    refuses(NULL);
    refuses(files);
    INVALID(sk_session_close((void *)files, &problems), "no SkSession");
    OK(sk_session_close(NULL, &problems));
    INVALID(sk_session_open(NULL, NULL, &session, &problems), "NULL");
    INVALID(sk_session_open("\xff", NULL, &session, &problems), "UTF-8");
    INVALID(sk_session_open("courtyard", NULL, NULL, &problems), "result");
    FAILS(sk_session_open("gone.world", NULL, &session, &problems), "missing-file");
    CHECK(sk_session_open("gone.world", NULL, &session, NULL) == SK_FAILED && !session);

    INVALID(sk_files_add(NULL, "a", "", 0, &problems), "SkFiles");
    INVALID(sk_files_add(files, "../a", "", 0, &problems), "refused");
    INVALID(sk_files_add(files, "a", NULL, 1, &problems), "data");
    INVALID(sk_files_add(files, "a", "", SIZE_MAX, &problems), "data");
    INVALID(sk_convert(NULL, "a.obj", "a.glb", 0, &out, &problems), "SkFiles");
    INVALID(sk_convert(files, "a.obj", "a.fbx", 0, &out, &problems), "format");
    INVALID(sk_package_write(NULL, NULL, 0, &buffer, &problems), "SkFiles");
    INVALID(sk_package_open(NULL, 0, NULL, &package, &problems), "count");
    INVALID(sk_package_open_bytes(NULL, 9, NULL, &package, &problems), "data");
    INVALID(sk_input_sidecar(NULL, "a", &buffer, &problems), "input");
    CHECK(!sk_files_count(files) && !sk_files_count(NULL) && !sk_files_get(files, 0) && !sk_files_get(NULL, 0));
    CHECK(!sk_json_quote(NULL) && !sk_json_get(NULL, "") && !sk_json_get("{", "") && !sk_json_get("{}", "a"));
    CHECK(was(sk_json_quote("a\"\n"), "\"a\\\"\\n\"") && was(sk_json_get("[\"a\\u0000\"]", "/0"), "a\xef\xbf\xbd"));
    sk_files_free(files), sk_files_free(NULL), sk_string_free(NULL);

    options_of_other_releases();
    CHECK(ended(sk_debug_panic(&problems), SK_PANIC, "as asked"));
    CHECK(sk_abi_level() == SK_ABI_LEVEL && strchr(sk_version(), '.'));
}
