// Scenekeep for C and C++. docs/c.md is the manual. This file is generated: run host-native/c/header.
//
// Strings are UTF-8 and end in NUL. The library copies what it is given, and keeps none of your pointers but `user`.
// A `T *` that you are given is yours to free, with the function named for it. A `const T *` is borrowed.
// `problems` may be NULL. Otherwise it is set, on success too, to NULL or to a list that you must free.
// Options may be NULL. Otherwise zero them, and set `size` to their sizeof.
// Any thread may use an object, and several at once, unless its comment says otherwise. Free it when none does.
// A callback must not throw or longjmp.

#ifndef SCENEKEEP_H
#define SCENEKEEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What this header offers. It goes up when something is added, and nothing is ever taken away.
#define SK_ABI_LEVEL 1

// Leaves out of glTF the record from which a world is read back.
#define SK_CONVERT_NO_RECORD 1

// Only warns of a model that is missing or damaged.
#define SK_CONVERT_KEEP_GOING 2

// Loads only the resource itself. A model's sidecars are always loaded.
#define SK_LOAD_NO_DEPENDENCIES 1

// Adds no internal reference, so the resource goes with its last handle.
#define SK_LOAD_NO_KEEP 2

// Waits for all that a file needs, for `sk_input_sidecar`, and loads it again when one of them changes.
#define SK_LOADER_SIDECARS 1

// In place of an index, where there is none.
#define SK_NONE -1

// Compresses nothing.
#define SK_PACKAGE_STORE 1

// Does not watch mounted folders.
#define SK_RESOURCES_NO_HOT_RELOAD 1

// Starts with autosave off.
#define SK_SESSION_NO_AUTOSAVE 1

// Makes warnings errors.
#define SK_SESSION_STRICT 2

// Bytes of your own.
typedef struct SkBuffer SkBuffer;

// One connection to a session.
typedef struct SkClient SkClient;

// Files in memory, in the order added. No other thread may use it while one adds to it.
typedef struct SkFiles SkFiles;

// Keeps a resource and all that it needs alive. It is valid at once, and stays so through reloads.
typedef struct SkHandle SkHandle;

// A response, a notification or a request from a session.
typedef struct SkMessage SkMessage;

// A package with its patches. It never changes.
typedef struct SkPackage SkPackage;

// A list of problems.
typedef struct SkProblems SkProblems;

// Mounts, loaders and all that is loaded.
typedef struct SkResources SkResources;

// A world or prefab at one revision. It never changes, and may outlast its session.
typedef struct SkScene SkScene;

// A project, at most one open document, and a thread that answers its clients, watches and autosaves.
typedef struct SkSession SkSession;

// A resource's value. It never changes, and outlasts reloads and handles: after a reload, ask again. Each function
// returns NULL for a value of another loader than its own.
typedef struct SkValue SkValue;

// What a call came to. Later releases may add failures, so compare with `SK_OK`.
typedef int32_t SkStatus;

// Gets a client's messages in order, on the session's thread, which waits for it. `message` lasts until it returns.
typedef void (*SkMessageCallback)(void *user, const struct SkMessage *message);

// Bytes that belong to another object. `data` is NULL if there is no such thing. This struct never grows.
typedef struct SkBytes {
  // The first byte.
  const uint8_t *data;
  // How many there are.
  size_t size;
} SkBytes;

// One file of an `SkFiles`.
typedef struct SkFile {
  // Its path from the root.
  const char *path;
  // Its content. In a save, `data` is NULL for a file that is deleted.
  struct SkBytes content;
} SkFile;

// How far a load has come.
typedef int32_t SkState;

// What a loader is given. It lasts until the loader returns.
typedef struct SkInput {
  // The resource's name.
  const char *name;
  // The file's content.
  struct SkBytes content;
  // The library's own.
  const void *reserved;
} SkInput;

// A loader of your own. Its functions are called on any thread, and several at once.
typedef struct SkLoader {
  // `sizeof(SkLoader)`.
  size_t size;
  // `SK_LOADER_` flags.
  uint64_t flags;
  // What `sk_resources_load` can ask for it by.
  const char *name;
  // It is the usual loader of files that end in one of these, such as ".wav".
  const char *const *suffixes;
  // How many suffixes there are.
  size_t suffix_count;
  // Makes a value. To fail, return NULL and add an error to `problems`.
  void *(*load)(void *user, const struct SkInput *input, struct SkProblems *problems);
  // Frees a value, once nothing holds it. It may be NULL.
  void (*destroy)(void *user, void *value);
  // Is called once, after the last call of the other two. That may be after `sk_resources_free`. It may be NULL.
  void (*release)(void *user);
  // Passed to all three.
  void *user;
} SkLoader;

// What can be chosen about reading a package. Lower its limits for one that you don't trust.
typedef struct SkPackageOptions {
  // `sizeof(SkPackageOptions)`.
  size_t size;
  // The limit `files`.
  uint64_t max_files;
  // The limit `fileBytes`.
  uint64_t max_file_bytes;
  // The limit `totalBytes`.
  uint64_t max_total_bytes;
  // The limit `decodedBytes`, which is the most that one read holds in memory.
  uint64_t max_decoded_bytes;
  // The limit `documentBytes`, which is the size of an index.
  uint64_t max_document_bytes;
} SkPackageOptions;

// One file of a package.
typedef struct SkEntry {
  // Its path, without the package's prefix.
  const char *path;
  // Its id, or NULL.
  const char *id;
  // A document's format, or such as "model", "texture" or "data".
  const char *kind;
  // The size of its content.
  uint64_t size;
  // The SHA-256 of its content.
  uint8_t sha256[32];
  // The paths that it needs directly.
  const char *const *dependencies;
  // How many there are.
  size_t dependency_count;
} SkEntry;

// How much a problem matters. There will be no more than these three.
typedef int32_t SkSeverity;

// One thing that is wrong. No string is NULL.
typedef struct SkProblem {
  // Its kind, such as "missing-file".
  const char *code;
  // The cause.
  const char *message;
  // The way out.
  const char *hint;
  // The file, or "".
  const char *path;
  // The place in it, as a JSON Pointer.
  const char *pointer;
  // The line, from 1, or 0.
  uint32_t line;
  // The column, from 1, or 0.
  uint32_t column;
  // How much it matters.
  SkSeverity severity;
} SkProblem;

// What happened to a resource. Later releases may add kinds.
typedef int32_t SkEventKind;

// One thing that happened.
typedef struct SkEvent {
  // What it was.
  SkEventKind kind;
  // The resource, as `sk_handle_key` returns it.
  uint64_t key;
  // Its name.
  const char *name;
  // Why it failed, or NULL.
  const struct SkProblems *problems;
} SkEvent;

// Gets an event, on the thread that calls `sk_resources_dispatch`. `event` lasts until it returns.
typedef void (*SkEventCallback)(void *user, const struct SkEvent *event);

// What can be chosen about resources.
typedef struct SkResourcesOptions {
  // `sizeof(SkResourcesOptions)`.
  size_t size;
  // `SK_RESOURCES_` flags.
  uint64_t flags;
  // How many threads may load at once. By default it is one for each core, and at least four.
  size_t threads;
  // With it, events are kept until `sk_resources_dispatch`.
  SkEventCallback on_event;
  // Passed to `on_event`.
  void *user;
} SkResourcesOptions;

// An entity, with prefabs expanded and overrides applied.
typedef struct SkNode {
  // Its id after those of the instances that it is in, as in "house/lamp/bulb".
  const char *id;
  // Its name, or NULL.
  const char *name;
  // The file that defines it.
  const char *document;
  // The node that it moves with, which may come later, or `SK_NONE`.
  int64_t parent;
  // The node that places its prefab, or `SK_NONE`.
  int64_t instance;
  // The material that replaces every one it draws, or `SK_NONE`.
  int64_t material;
  // Relative to its parent, in metres.
  double translation[3];
  // Relative to its parent, as x, y, z and w.
  double rotation[4];
  // Relative to its parent.
  double scale[3];
  // From its own space to the world's, column by column.
  double world[16];
  // How many things it draws.
  size_t drawing_count;
  // Whether it and all its parents are visible.
  bool shown;
} SkNode;

// What a drawing is. Later releases may add kinds: skip those that you don't know.
typedef int32_t SkDrawingKind;

// A material or a file in a named place. What it lacks is NULL or `SK_NONE`. This struct never grows.
typedef struct SkSlot {
  // The place.
  const char *name;
  // A file, from the root.
  const char *path;
  // An index for `sk_scene_material`.
  int64_t material;
} SkSlot;

// Something that a node draws.
typedef struct SkDrawing {
  // What it is.
  SkDrawingKind kind;
  // A file from the root, or NULL.
  const char *path;
  // An index in the model, or `SK_NONE`.
  int64_t part;
  // The full extent of a shape or a terrain.
  double size[3];
  // See the kind.
  const struct SkSlot *slots;
  // How many slots there are.
  size_t slot_count;
} SkDrawing;

// A material with its parents and overrides applied.
typedef struct SkMaterial {
  // Its name, or else its alias.
  const char *name;
  // The file that holds the project's shader for it, or NULL.
  const char *shader;
  // The engine's shader for it, or NULL.
  const char *engine_shader;
  // The shader's inputs, as JSON.
  const char *values;
  // Each texture's slot as `name`, and its file.
  const struct SkSlot *textures;
  // How many textures there are.
  size_t texture_count;
} SkMaterial;

// A save that waits for consent.
typedef struct SkReview {
  // The workspace's revision.
  uint64_t revision;
  // What it would write.
  const struct SkFiles *files;
} SkReview;

// Looks at a save before it is written, on the session's thread. To veto it, add an error to `verdict`.
// Both last until it returns.
typedef void (*SkValidator)(void *user, const struct SkReview *review, struct SkProblems *verdict);

// What can be chosen about a session.
typedef struct SkSessionOptions {
  // `sizeof(SkSessionOptions)`.
  size_t size;
  // `SK_SESSION_` flags.
  uint64_t flags;
  // The project's root. By default it is the nearest folder with a descriptor.
  const char *root;
  // Where work that is unsaved at the end is kept. By default it is Scenekeep's data folder.
  const char *rescue_folder;
  // Sees every save that would write anything, autosaves too.
  SkValidator validator;
  // Passed to `validator`. It must last until the session is closed.
  void *user;
} SkSessionOptions;

// One level of a texture.
typedef struct SkTextureLevel {
  // The texels' format, as Vulkan numbers it.
  uint32_t vk_format;
  // Texels across.
  uint32_t width;
  // Texels down.
  uint32_t height;
  // The rows from the top, with no padding.
  struct SkBytes texels;
} SkTextureLevel;

// It is done, perhaps with warnings.
#define SK_OK 0

// It was refused or has failed, and `problems` says why.
#define SK_FAILED 1

// An argument is wrong, and `problems` says which. Nothing was done.
#define SK_INVALID 2

// A bug in the library stopped the call, and `problems` has its message.
#define SK_PANIC 3

// There is no value, and nothing is loading. `sk_handle_wait` says why.
#define SK_STATE_FAILED 0

// There is no value yet.
#define SK_STATE_LOADING 1

// There is a value. It stays so through a reload, even one that fails.
#define SK_STATE_LOADED 2

// The whole of the model at `path`. Its slots are the materials that replace the model's own, by `name`.
#define SK_DRAWING_MODEL 1

// The same for the model's node `part`, with all below it.
#define SK_DRAWING_MODEL_NODE 2

// The same for the model's mesh `part`.
#define SK_DRAWING_MODEL_MESH 3

// A box of `size`, centred on the node.
#define SK_DRAWING_BOX 4

// A sphere of `size`.
#define SK_DRAWING_SPHERE 5

// A plane of `size`, in XZ and facing +Y.
#define SK_DRAWING_PLANE 6

// A grid of `size` with the heightmap `path`. Its slots are its layers from the bottom: a material, and a mask as `path`.
#define SK_DRAWING_TERRAIN 7

// The work is refused.
#define SK_SEVERITY_ERROR 0

// The work goes on, but the result may not be what was meant.
#define SK_SEVERITY_WARNING 1

// Worth knowing.
#define SK_SEVERITY_NOTE 2

// It has its first value. Its dependencies may still be loading.
#define SK_EVENT_LOADED 1

// It has a new value.
#define SK_EVENT_MODIFIED 2

// It is gone. This comes once for each resource, and last.
#define SK_EVENT_DESTROYED 3

// A load or a reload failed. Any earlier value stays.
#define SK_EVENT_FAILED 4

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's own `SK_ABI_LEVEL`. A program needs one that is at least its header's.
uint32_t sk_abi_level(void);

// The release, such as "0.1.0".
const char *sk_version(void);

// Adds a client, which must begin with the method `hello`. Messages that no `sk_client_call` waits for go to
// `on_message`. If that is NULL, they are kept for `sk_client_poll`.
SkStatus sk_client_connect(const struct SkSession *session,
                           SkMessageCallback on_message,
                           void *user,
                           struct SkClient **client,
                           struct SkProblems **problems);

// Sends one JSON-RPC message, and does not wait. A callback may call it.
SkStatus sk_client_send(const struct SkClient *client, const char *message, struct SkProblems **problems);

// Sends a request and waits for its response. `params` is a JSON object, or NULL. `response` may be NULL, and is set
// whenever one came, be it an error. An error, or a result that is not `ok`, is `SK_FAILED`.
//
// Its ids are "call 1", "call 2" and so on. From one of the session's callbacks it is `SK_INVALID`.
SkStatus sk_client_call(const struct SkClient *client,
                        const char *method,
                        const char *params,
                        struct SkMessage **response,
                        struct SkProblems **problems);

// The oldest message that is kept for a client with no callback, or NULL. It never waits.
struct SkMessage *sk_client_poll(const struct SkClient *client);

// Disconnects and frees a client. What it has sent is still carried out, and then its claim ends. It waits for its
// callback to return, unless that is the caller, and the callback is not called again.
void sk_client_free(struct SkClient *client);

// A message's JSON, which lasts as long as the message.
const char *sk_message_text(const struct SkMessage *message);

// The file that a message refers to as `"attachment": index`. It lasts as long as the message.
struct SkBytes sk_message_attachment(const struct SkMessage *message, size_t index);

// Frees a message from `sk_client_call` or `sk_client_poll`.
void sk_message_free(struct SkMessage *message);

// An empty set.
struct SkFiles *sk_files_new(void);

// Adds a copy of `data`. `path` is from the root, with `/` between folders. It wins over an earlier one.
SkStatus sk_files_add(struct SkFiles *files,
                      const char *path,
                      const void *data,
                      size_t size,
                      struct SkProblems **problems);

// How many files there are.
size_t sk_files_count(const struct SkFiles *files);

// A file, or NULL past the end. It lasts until the set is freed or added to.
const struct SkFile *sk_files_get(const struct SkFiles *files, size_t index);

// Frees a set.
void sk_files_free(struct SkFiles *files);

// Converts `source`, a world, prefab or model among `files`, with no disk. The suffix of `destination` gives the
// format: .glb, .gltf, .obj or .world. `converted` gets that file first, and then its sidecars.
SkStatus sk_convert(const struct SkFiles *files,
                    const char *source,
                    const char *destination,
                    uint64_t flags,
                    struct SkFiles **converted,
                    struct SkProblems **problems);

// Starts to load a resource in the background, by a virtual path, an id or such as "dlc/a.skpack/name". A name that
// finds nothing still returns a handle, which fails. `loader` is "bytes", "text", "document", "model", "texture" or one
// of your own, and NULL is the file's usual one.
SkStatus sk_resources_load(const struct SkResources *resources,
                           const char *name,
                           const char *loader,
                           uint64_t flags,
                           struct SkHandle **handle,
                           struct SkProblems **problems);

// A new handle to the resource with this key, or NULL if it is gone.
struct SkHandle *sk_resources_handle(const struct SkResources *resources, uint64_t key);

// Another handle to the same resource.
struct SkHandle *sk_handle_clone(const struct SkHandle *handle);

// What events call the resource. A key is never 0, keeps nothing alive, and is never used again.
uint64_t sk_handle_key(const struct SkHandle *handle);

// The resource's name.
char *sk_handle_name(const struct SkHandle *handle);

// How far the resource has come, alone or with all that it needs.
SkState sk_handle_state(const struct SkHandle *handle, bool with_dependencies);

// The part of the resource and its known dependencies that has loaded or failed, from 0 to 1.
double sk_handle_progress(const struct SkHandle *handle);

// Blocks until the resource and its dependencies have loaded or failed. It may run loaders on this thread.
SkStatus sk_handle_wait(const struct SkHandle *handle, struct SkProblems **problems);

// Blocks for at most that long, and says whether they have all loaded or failed.
bool sk_handle_wait_for(const struct SkHandle *handle, uint32_t milliseconds);

// A handle to what a name in the resource's file stands for, such as "../models/gate.glb", or NULL. It needs the value.
struct SkHandle *sk_handle_dependency(const struct SkHandle *handle, const char *written);

// Gives up one internal reference. It is false if the resource has none. The handle must still be freed.
bool sk_handle_unkeep(const struct SkHandle *handle);

// Frees a handle.
void sk_handle_free(struct SkHandle *handle);

// Adds a loader. It wins over earlier ones, for the loads that start from now on. If it is refused, `release` is not
// called.
SkStatus sk_resources_add_loader(const struct SkResources *resources,
                                 const struct SkLoader *loader,
                                 struct SkProblems **problems);

// The content of a dependency, by the name that the file writes. It needs `SK_LOADER_SIDECARS`.
SkStatus sk_input_sidecar(const struct SkInput *input,
                          const char *name,
                          struct SkBuffer **content,
                          struct SkProblems **problems);

// Opens a full package and then its patches, oldest first, and reads only their indices. The files stay open.
SkStatus sk_package_open(const char *const *files,
                         size_t count,
                         const struct SkPackageOptions *options,
                         struct SkPackage **package,
                         struct SkProblems **problems);

// Opens a copy of a full package that is in memory.
SkStatus sk_package_open_bytes(const void *data,
                               size_t size,
                               const struct SkPackageOptions *options,
                               struct SkPackage **package,
                               struct SkProblems **problems);

// What identifies the build, as 64 hexadecimal digits.
char *sk_package_build(const struct SkPackage *package);

// The virtual folder that its paths lie in: "/", or such as "/Game/".
char *sk_package_prefix(const struct SkPackage *package);

// How many entries there are.
size_t sk_package_entry_count(const struct SkPackage *package);

// An entry, in the order of their paths, or NULL past the end. It lasts as long as the package.
const struct SkEntry *sk_package_entry(const struct SkPackage *package, size_t index);

// Reads at most `length` bytes of an entry from `offset`, and checks them. For all of it, give 0 and `UINT64_MAX`.
// `path` may have the package's prefix.
SkStatus sk_package_read(const struct SkPackage *package,
                         const char *path,
                         uint64_t offset,
                         uint64_t length,
                         struct SkBuffer **content,
                         struct SkProblems **problems);

// Frees a package. Buffers that were read from it stay valid.
void sk_package_free(struct SkPackage *package);

// Makes a package of `files`, with no disk and no dependencies among them. `prefix` is such as "/Game/", or NULL.
SkStatus sk_package_write(const struct SkFiles *files,
                          const char *prefix,
                          uint64_t flags,
                          struct SkBuffer **package,
                          struct SkProblems **problems);

// How many problems there are. NULL has none.
size_t sk_problems_count(const struct SkProblems *problems);

// A problem, or NULL past the end. It lasts until the list is freed or added to.
const struct SkProblem *sk_problems_get(const struct SkProblems *problems, size_t index);

// Adds to the list that a callback was given. `code` is one of those in docs/problems.md, and NULL is "malformed".
// `hint`, `path` and `pointer` may be NULL. A wrong argument adds an error that says so, so that no veto is lost.
SkStatus sk_problems_add(struct SkProblems *problems,
                         SkSeverity severity,
                         const char *code,
                         const char *message,
                         const char *hint,
                         const char *path,
                         const char *pointer);

// Frees a list.
void sk_problems_free(struct SkProblems *problems);

// Starts with no mounts and the built-in loaders.
SkStatus sk_resources_new(const struct SkResourcesOptions *options,
                          struct SkResources **resources,
                          struct SkProblems **problems);

// Puts a package or a patch under a virtual prefix, such as "/". A later mount wins. `mount` may be NULL.
SkStatus sk_resources_mount_package(const struct SkResources *resources,
                                    const char *prefix,
                                    const char *file,
                                    uint64_t *mount,
                                    struct SkProblems **problems);

// The same for a folder of loose files, which are reloaded when they change.
SkStatus sk_resources_mount_folder(const struct SkResources *resources,
                                   const char *prefix,
                                   const char *folder,
                                   uint64_t *mount,
                                   struct SkProblems **problems);

// Takes a mount away. What was loaded from it is reloaded if another mount has it, and otherwise keeps its value.
SkStatus sk_resources_unmount(const struct SkResources *resources, uint64_t mount, struct SkProblems **problems);

// Reloads what has changed at or below a virtual path in the mounted folders, as the watcher would.
void sk_resources_refresh(const struct SkResources *resources, const char *path);

// Whether there is a resource of this name. It loads nothing.
bool sk_resources_exists(const struct SkResources *resources, const char *name);

// Calls `on_event` for each event since the last call, in order, and says how many. Call it once a frame. The callback
// may call anything but `sk_resources_free`.
size_t sk_resources_dispatch(const struct SkResources *resources);

// Destroys every resource that no handle reaches, whatever its internal references, and says how many.
size_t sk_resources_unload_unused(const struct SkResources *resources);

// Ends watching, and frees what no handle reaches. Handles and values go on working.
void sk_resources_free(struct SkResources *resources);

// Resolves an open world or prefab, with its unsaved edits, on the calling thread. `document` is from the root, and
// NULL is the one that was opened. What could not be resolved is left out, with a warning. A callback may call it.
SkStatus sk_scene_resolve(const struct SkSession *session,
                          const char *document,
                          struct SkScene **scene,
                          struct SkProblems **problems);

// The workspace's revision that the scene shows.
uint64_t sk_scene_revision(const struct SkScene *scene);

// How many nodes there are: the document's own entities in order, and then those of each instance.
size_t sk_scene_node_count(const struct SkScene *scene);

// A node, or NULL past the end. Like drawings and materials, it lasts as long as the scene.
const struct SkNode *sk_scene_node(const struct SkScene *scene, size_t node);

// A node's entity as JSON, with its light, camera and every other component, or NULL past the end.
char *sk_scene_entity(const struct SkScene *scene, size_t node);

// One of a node's drawings, or NULL past the end.
const struct SkDrawing *sk_scene_drawing(const struct SkScene *scene, size_t node, size_t index);

// How many distinct materials are drawn.
size_t sk_scene_material_count(const struct SkScene *scene);

// A material, or NULL for `SK_NONE` or past the end.
const struct SkMaterial *sk_scene_material(const struct SkScene *scene, int64_t index);

// Frees a scene.
void sk_scene_free(struct SkScene *scene);

// Starts a session for the project that holds `target`. If that is a document, it is opened.
SkStatus sk_session_open(const char *target,
                         const struct SkSessionOptions *options,
                         struct SkSession **session,
                         struct SkProblems **problems);

// Answers what has been sent, lets autosave save, and frees the session. No callback of it runs afterwards. Its clients
// stop working, and must still be freed.
//
// `SK_FAILED` means that work was unsaved: `problems` says where it is kept, and the session is freed all the same.
// From one of its own callbacks it is `SK_INVALID`. NULL is `SK_OK`.
SkStatus sk_session_close(struct SkSession *session, struct SkProblems **problems);

// A buffer's bytes, which last until it is freed.
struct SkBytes sk_buffer_bytes(const struct SkBuffer *buffer);

// Frees a buffer. Like every function that frees, it does nothing with NULL.
void sk_buffer_free(struct SkBuffer *buffer);

// Frees a `char *` that the library gave.
void sk_string_free(char *string);

// `string` as JSON, with its quotes. It is NULL if `string` is not UTF-8.
char *sk_json_quote(const char *string);

// What is at a JSON Pointer, such as "/result/claim": a string's content, or any other value as JSON. It is NULL if
// there is nothing. Each call parses all of `json`.
char *sk_json_get(const char *json, const char *pointer);

// The last good value, or NULL if there is none yet.
struct SkValue *sk_handle_value(const struct SkHandle *handle);

// What a loader of your own made. It lasts at least as long as the value.
void *sk_value_custom(const struct SkValue *value);

// What "bytes" or "text" loaded, with no NUL at its end. It lasts as long as the value.
struct SkBytes sk_value_bytes(const struct SkValue *value);

// The JSON of a "document", or the glTF of a "model".
char *sk_value_json(const struct SkValue *value);

// A level of a "texture", largest first, or NULL past the last. It lasts as long as the value.
const struct SkTextureLevel *sk_value_texture_level(const struct SkValue *value, size_t index);

// The bytes of an item of a "model"'s `bufferViews`, or NULL. They are not copied.
struct SkBuffer *sk_value_view(const struct SkValue *value, size_t index);

// The file of an item of a "model"'s `images`, wherever it is stored, or NULL.
struct SkBuffer *sk_value_image(const struct SkValue *value, size_t index);

// Frees a value.
void sk_value_free(struct SkValue *value);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SCENEKEEP_H */
