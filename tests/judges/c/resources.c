#include <unistd.h>

#include "check.h"

static SkResources *resources;
static int events[5], alive, released, failures_explained;

static void on_event(void *user, const SkEvent *event) {
    if (strstr(event->name, ".lua")) ((int *)user)[event->kind]++;
    failures_explained += event->kind == SK_EVENT_FAILED && is(sk_problems_get(event->problems, 0)->message, "it is empty");
}

static void *measure(void *user, const SkInput *input, SkProblems *faults) {
    SkBuffer *sidecar = NULL;
    if (input->content.size == 0) return sk_problems_add(faults, SK_SEVERITY_ERROR, NULL, "it is empty", NULL, NULL, ""), NULL;
    if (strstr(input->name, ".sound")) sk_input_sidecar(input, "bell.wav", &sidecar, NULL);
    size_t *size = malloc(sizeof *size);
    *size = sidecar ? sk_buffer_bytes(sidecar).size : input->content.size;
    sk_buffer_free(sidecar);
    __atomic_add_fetch((int *)user, 1, __ATOMIC_SEQ_CST);
    return size;
}

static void destroy(void *user, void *value) {
    free(value);
    __atomic_sub_fetch((int *)user, 1, __ATOMIC_SEQ_CST);
}

static void release(void *user) {
    __atomic_add_fetch(&released, user == &alive, __ATOMIC_SEQ_CST);
}

static SkHandle *loaded(const char *name, const char *loader) {
    SkHandle *handle;
    OK(sk_resources_load(resources, name, loader, SK_LOAD_NO_KEEP, &handle, &problems));
    OK(sk_handle_wait(handle, &problems));
    CHECK(sk_handle_state(handle, true) == SK_STATE_LOADED && sk_handle_progress(handle) == 1);
    return handle;
}

// The value outlasts its handle.
static SkValue *value_of(SkHandle *handle) {
    SkValue *value = sk_handle_value(handle);
    sk_handle_free(handle);
    return value;
}

static void until(const int *count) {
    while (sk_resources_dispatch(resources), !__atomic_load_n(count, __ATOMIC_SEQ_CST)) usleep(10000);
}

static void built_in_loaders(void) {
    SkHandle *model = loaded("/Game/models/arcade.gltf", NULL), *gone;
    SkValue *texture = value_of(sk_handle_dependency(model, "../textures/cut%20stone.png")), *gltf = value_of(model);
    const SkTextureLevel *level = sk_value_texture_level(texture, 0);
    CHECK(level && level->texels.size == 4u * level->width * level->height && !sk_value_texture_level(texture, 1));
    SkBuffer *view = sk_value_view(gltf, 0), *image = sk_value_image(gltf, 0);
    char *json = sk_value_json(gltf), length[32];
    snprintf(length, sizeof length, "%zu", sk_buffer_bytes(view).size);
    CHECK(was(sk_json_get(json, "/bufferViews/0/byteLength"), length) && memcmp(sk_buffer_bytes(image).data, "\x89PNG", 4) == 0);
    CHECK(!sk_value_json(texture) && !sk_value_custom(gltf) && !sk_value_view(gltf, SIZE_MAX));
    sk_string_free(json), sk_buffer_free(view), sk_buffer_free(image), sk_value_free(texture), sk_value_free(gltf);

    SkValue *text = value_of(loaded("patch.skpack/scripts/bell.lua", "text"));
    CHECK(holds(sk_value_bytes(text), "-- patched"));
    sk_value_free(text);

    OK(sk_resources_load(resources, "/Game/gone.png", NULL, 0, &gone, &problems));
    FAILS(sk_handle_wait(gone, &problems), "missing-file");
    CHECK(sk_handle_wait_for(gone, 0) && !sk_handle_value(gone) && !sk_resources_exists(resources, "/Game/gone.png"));
    uint64_t key = sk_handle_key(gone);
    sk_handle_free(gone);
    gone = sk_resources_handle(resources, key);
    CHECK(was(sk_handle_name(gone), "/Game/gone.png") && sk_handle_unkeep(gone) && !sk_handle_unkeep(gone));
    sk_handle_free(gone);
    CHECK(!sk_resources_handle(resources, key));
}

void test_resources(void) {
    SkResourcesOptions options = {.size = sizeof options, .threads = 2, .on_event = on_event, .user = events};
    uint64_t mount;
    OK(sk_resources_new(&options, &resources, &problems));
    OK(sk_resources_mount_package(resources, "/Game/", "courtyard.skpack", &mount, &problems));
    OK(sk_resources_mount_package(resources, "/Game/", "patch.skpack", NULL, &problems));
    built_in_loaders();
    OK(sk_resources_unmount(resources, mount, &problems));
    sk_resources_dispatch(resources);
    memset(events, 0, sizeof events);

    const char *suffixes[] = {".lua"};
    SkLoader loader = {sizeof loader, SK_LOADER_SIDECARS, "size", suffixes, 1, NULL, destroy, release, &alive};
    INVALID(sk_resources_add_loader(resources, &loader, &problems), "`load`");
    loader.load = measure;
    OK(sk_resources_add_loader(resources, &loader, &problems));
    write_file("courtyard/scripts/bell.lua", "one");
    OK(sk_resources_mount_folder(resources, "/", "courtyard", NULL, &problems));

    size_t size;
    free(read_file("courtyard/sounds/bell.wav", &size));
    SkValue *sound = value_of(loaded("2ee13769-bfa2-4472-8b82-8d1d628f013f", "size"));
    CHECK(*(size_t *)sk_value_custom(sound) == size);
    sk_value_free(sound);

    SkHandle *script = loaded("scripts/bell.lua", NULL);
    SkValue *first = value_of(sk_handle_clone(script));
    write_file("courtyard/scripts/bell.lua", "three");
    sk_resources_refresh(resources, "/scripts");
    until(&events[SK_EVENT_MODIFIED]);
    write_file("courtyard/scripts/bell.lua", "");
    until(&failures_explained);
    SkValue *second = value_of(script);
    until(&events[SK_EVENT_DESTROYED]);
    CHECK(events[SK_EVENT_LOADED] == 1 && *(size_t *)sk_value_custom(first) == 3 && *(size_t *)sk_value_custom(second) == 5);

    sk_resources_free(resources);
    resources = NULL;
    CHECK(!released);
    sk_value_free(first), sk_value_free(second);
    until(&released);
    CHECK(released == 1 && alive == 0);
}
