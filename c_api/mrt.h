/* mrt: runs PyTorch Mobile and TorchScript models on the CPU. This header is the whole interface.
 *
 *   mrt_source* file; mrt_model* model; mrt_session* session; mrt_value *input, *output;
 *   mrt_source_open_path("model.ptl", &file);
 *   mrt_model_load(file, NULL, &model);
 *   mrt_session_new(model, 0, &session);
 *   mrt_tensor_new(MRT_FLOAT32, sizes, 4, pixels, pixel_bytes, &input);
 *   if (mrt_session_call(session, "forward", &input, 1, &output) != MRT_OK) puts(mrt_last_error());
 *
 * Errors. A function that can fail returns an mrt_status, and mrt_last_error says why. It leaves
 *   nothing to clean up, and its handles stay usable. A NULL handle, or one of another type, is an
 *   error like any other. No exception and no signal comes out of a call.
 * Ownership. A handle that comes back through a `T**` is yours: release it once. Releasing NULL is
 *   harmless. Handles keep alive what they need, so they may be released in any order. Any other
 *   pointer that comes back is lent, for as long as the handle that it came from lives. What you
 *   pass in is only read during the call, unless the function says that it borrows it.
 * Threads. Any number may use a source, a model, a snapshot or a value at once. Calls on one
 *   session take turns; give each thread its own to run in parallel. Options in use may only be
 *   cancelled.
 * Text is UTF-8.
 * Stability. Later releases only add: functions, numbers and the keys of descriptions stay.
 */
#ifndef MRT_H_
#define MRT_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef MRT_API
#define MRT_API __attribute__((visibility("default")))
#endif

/* In C++, a number from a later release must be a valid value of the enum too. */
#ifdef __cplusplus
#define MRT_ENUM(name) enum name : int
#else
#define MRT_ENUM(name) enum name
#endif

typedef struct mrt_source mrt_source;         /* The bytes of a file. */
typedef struct mrt_options mrt_options;       /* How to load a model. */
typedef struct mrt_model mrt_model;           /* Code and weights, which sessions share. */
typedef struct mrt_session mrt_session;       /* A model's state, working memory and threads. */
typedef struct mrt_snapshot mrt_snapshot;     /* A session's state at one moment. */
typedef struct mrt_value mrt_value;           /* An argument or a result. */
typedef struct mrt_conversion mrt_conversion; /* How to write a model. */
typedef struct mrt_image mrt_image;           /* A camera frame or a bitmap, in your memory. */
typedef struct mrt_transform mrt_transform;   /* How an image becomes a tensor. */

/* ---- Versions and errors ----------------------------------------------------------------------
 */

/* Rises by one with each release that adds to this header. */
#define MRT_ABI_VERSION 2

MRT_API int32_t mrt_abi_version(void);
MRT_API const char* mrt_version(void); /* "major.minor.patch" */

typedef MRT_ENUM(mrt_status){
    MRT_OK = 0,
    MRT_ERROR_INVALID_ARGUMENT = 1,   /* Also a shape, dtype or index that an operator refuses. */
    MRT_ERROR_IO = 2,                 /* A file could not be opened, read or written. */
    MRT_ERROR_MALFORMED_FILE = 3,     /* It is damaged, cut short or inconsistent. */
    MRT_ERROR_UNSUPPORTED = 4,        /* A format, version or feature that mrt does not have. */
    MRT_ERROR_MISSING_OPERATOR = 5,   /* The message lists all missing operators and classes. */
    MRT_ERROR_NOT_FOUND = 6,          /* There is no such method, attribute, extra file or key. */
    MRT_ERROR_LIMIT_EXCEEDED = 7,     /* See mrt_limit. */
    MRT_ERROR_OUT_OF_MEMORY = 8,      /* The system refused memory or a thread. */
    MRT_ERROR_CANCELLED = 9,          /* By mrt_session_cancel or mrt_options_cancel. */
    MRT_ERROR_DEADLINE_EXCEEDED = 10, /* The timeout of a call or a load. */
    MRT_ERROR_MODEL_RAISED = 11,      /* The model's own code raised an exception. */
    MRT_ERROR_INTERNAL = 12           /* A fault in mrt. */
} mrt_status;

/* The message of this thread's last failure, valid until its next. It is safe to print: control
 * characters from a file are escaped. */
MRT_API const char* mrt_last_error(void);

/* For callbacks that fail: sets the message, and returns `status`. */
MRT_API mrt_status mrt_fail(mrt_status status, const char* message);

/* Called once, on any thread, when mrt is done with something that it borrowed. That is before the
 * return if the call that lent it fails. May be NULL. */
typedef void (*mrt_release_callback)(void* user_data);

/* ---- Sources ----------------------------------------------------------------------------------
 */

/* Maps the file. Weights are used in place, so it must not be changed while a model lives;
 * deleting it, or renaming another over it, is fine. */
MRT_API mrt_status mrt_source_open_path(const char* path, mrt_source** source);

/* Maps part of a file, such as an uncompressed APK asset, at any offset. The descriptor may be
 * closed afterwards. */
MRT_API mrt_status mrt_source_open_descriptor(int descriptor, uint64_t offset, uint64_t size,
                                              mrt_source** source);

MRT_API mrt_status mrt_source_copy_memory(const void* data, size_t size, mrt_source** source);

/* Borrows memory at any address, and never writes to it. It must stay as it is until `release` is
 * called, which is once the source, and all that was loaded from it, is released. */
MRT_API mrt_status mrt_source_borrow_memory(const void* data, size_t size,
                                            mrt_release_callback release, void* user_data,
                                            mrt_source** source);

/* Fills up to `capacity` bytes and sets `*size` to their number, which is 0 at the end. */
typedef mrt_status (*mrt_read_callback)(void* user_data, void* buffer, size_t capacity,
                                        size_t* size);

/* Reads a stream, such as one that decrypts, to its end. `size_hint` may be 0; if it is right, the
 * bytes are never moved. */
MRT_API mrt_status mrt_source_read(mrt_read_callback read, void* user_data, size_t size_hint,
                                   mrt_source** source);

MRT_API void mrt_source_release(mrt_source* source);

/* ---- Values -----------------------------------------------------------------------------------
 */

typedef MRT_ENUM(mrt_kind){MRT_NONE = 0,        MRT_BOOL = 1,   MRT_INT = 2,    MRT_FLOAT = 3,
                           MRT_COMPLEX = 4,     MRT_STRING = 5, MRT_DEVICE = 6, MRT_TENSOR = 7,
                           MRT_LIST = 8,        MRT_TUPLE = 9,  MRT_DICT = 10,  MRT_OBJECT = 11,
                           MRT_ENUM_MEMBER = 12} mrt_kind;

MRT_API mrt_status mrt_value_new_none(mrt_value** value);
MRT_API mrt_status mrt_value_new_bool(bool flag, mrt_value** value);
MRT_API mrt_status mrt_value_new_int(int64_t number, mrt_value** value);
MRT_API mrt_status mrt_value_new_float(double number, mrt_value** value);
MRT_API mrt_status mrt_value_new_complex(double real, double imaginary, mrt_value** value);
MRT_API mrt_status mrt_value_new_string(const char* text, size_t size, mrt_value** value);
MRT_API mrt_status mrt_value_new_device(const char* name, mrt_value** value);

/* Containers share their items, whose handles stay yours. A tuple serves for a NamedTuple. */
MRT_API mrt_status mrt_value_new_list(mrt_value* const* items, size_t count, mrt_value** value);
MRT_API mrt_status mrt_value_new_tuple(mrt_value* const* items, size_t count, mrt_value** value);
MRT_API mrt_status mrt_value_new_dict(mrt_value* const* keys, mrt_value* const* items, size_t count,
                                      mrt_value** value);

/* Class names are qualified, as in "__torch__.Box". Attributes go in the order of their class. */
MRT_API mrt_status mrt_value_new_object(const char* class_name, const char* const* names,
                                        mrt_value* const* attributes, size_t count,
                                        mrt_value** value);
MRT_API mrt_status mrt_value_new_enum_member(const char* class_name, const mrt_value* member_value,
                                             mrt_value** value);

/* Another handle to the same value. */
MRT_API mrt_status mrt_value_share(const mrt_value* original, mrt_value** value);
MRT_API void mrt_value_release(mrt_value* value);

MRT_API mrt_status mrt_value_kind(const mrt_value* value, mrt_kind* kind);

/* These fail for a value of another kind. */
MRT_API mrt_status mrt_value_get_bool(const mrt_value* value, bool* flag);
MRT_API mrt_status mrt_value_get_int(const mrt_value* value, int64_t* number);
MRT_API mrt_status mrt_value_get_float(const mrt_value* value, double* number);
MRT_API mrt_status mrt_value_get_complex(const mrt_value* value, double* real, double* imaginary);

/* Of a string or a device. The text ends in a zero, but may hold any bytes. `size` may be NULL. */
MRT_API mrt_status mrt_value_get_string(const mrt_value* value, const char** text, size_t* size);

/* The items of a list or a tuple, the values of a dict in the order of their insertion, the
 * attributes of an object, or the one value of an enum member. */
MRT_API mrt_status mrt_value_count(const mrt_value* value, size_t* count);
MRT_API mrt_status mrt_value_item(const mrt_value* value, size_t index, mrt_value** item);

/* The key of a dict's item, or the name of an object's attribute or of a NamedTuple's field.
 * It is None for an item that has no name. */
MRT_API mrt_status mrt_value_key(const mrt_value* value, size_t index, mrt_value** key);

/* The item whose key or name is this string. */
MRT_API mrt_status mrt_value_find(const mrt_value* value, const char* key, mrt_value** item);

/* The class of an object, an enum member or a NamedTuple; "" for other values. */
MRT_API mrt_status mrt_value_class_name(const mrt_value* value, const char** name);

/* ---- Tensors ----------------------------------------------------------------------------------
 */

/* The numbers are PyTorch's. */
typedef MRT_ENUM(mrt_dtype){
    MRT_UINT8 = 0,       MRT_INT8 = 1,    MRT_INT16 = 2,   MRT_INT32 = 3,     MRT_INT64 = 4,
    MRT_FLOAT16 = 5,     MRT_FLOAT32 = 6, MRT_FLOAT64 = 7, MRT_COMPLEX32 = 8, MRT_COMPLEX64 = 9,
    MRT_COMPLEX128 = 10, MRT_BOOL8 = 11, /* One byte each, 0 or 1. */
    MRT_QINT8 = 12,      MRT_QUINT8 = 13, MRT_QINT32 = 14, MRT_BFLOAT16 = 15} mrt_dtype;

/* The size of an element in bytes, and a name such as "float32". 0 and "" for an unknown dtype. */
MRT_API size_t mrt_dtype_size(mrt_dtype dtype);
MRT_API const char* mrt_dtype_name(mrt_dtype dtype);

/* A row-major tensor with a copy of `data`, whose `size` in bytes must be just right. If `data` is
 * NULL, it is filled with zeros. */
MRT_API mrt_status mrt_tensor_new(mrt_dtype dtype, const int64_t* sizes, size_t rank,
                                  const void* data, size_t size, mrt_value** tensor);

/* A tensor that borrows `size` bytes, aligned for the dtype, without a copy. `strides` count
 * elements; NULL means row-major. You may change the memory between calls. A model that writes to
 * its argument writes there, and one that stores its argument holds on to it, so the memory must
 * stay valid until `release` is called: at the latest, when the tensor and every session that it
 * was given to are released. */
MRT_API mrt_status mrt_tensor_borrow(mrt_dtype dtype, const int64_t* sizes, const int64_t* strides,
                                     size_t rank, void* data, size_t size,
                                     mrt_release_callback release, void* user_data,
                                     mrt_value** tensor);

/* A quantized view of a uint8, int8 or int32 tensor, whose elements then stand for
 * (element - zero point) * scale. `axis` is -1 for one scale, or else has one for each index. */
MRT_API mrt_status mrt_tensor_new_quantized(const mrt_value* integers, const double* scales,
                                            const double* zero_points, size_t count, int64_t axis,
                                            mrt_value** tensor);

/* Another tensor on the same memory, from the same first element. `strides` are as above. A model
 * that reshapes the view leaves the original's shape alone. */
MRT_API mrt_status mrt_tensor_view(const mrt_value* tensor, const int64_t* sizes,
                                   const int64_t* strides, size_t rank, mrt_value** view);

/* A tensor that reads the original's memory until it is first written, and then has a copy: an
 * argument through which no model can change the original. */
MRT_API mrt_status mrt_tensor_copy_on_write(const mrt_value* tensor, mrt_value** copy);

MRT_API mrt_status mrt_tensor_dtype(const mrt_value* tensor, mrt_dtype* dtype);

/* `strides` may be NULL. The arrays change if the tensor is given to a model that reshapes it. */
MRT_API mrt_status mrt_tensor_shape(const mrt_value* tensor, size_t* rank, const int64_t** sizes,
                                    const int64_t** strides);

/* The first element, and the number of bytes from there to the end of the last. Results are yours
 * alone, so writing to one never changes the model. `size` may be NULL. */
MRT_API mrt_status mrt_tensor_data(const mrt_value* tensor, const void** data, size_t* size);
MRT_API mrt_status mrt_tensor_mutable_data(mrt_value* tensor, void** data, size_t* size);

MRT_API mrt_status mrt_tensor_quantization(const mrt_value* tensor, const double** scales,
                                           const double** zero_points, size_t* count,
                                           int64_t* axis);

/* A row-major copy in another dtype. Quantized tensors are dequantized. */
MRT_API mrt_status mrt_tensor_convert(const mrt_value* tensor, mrt_dtype dtype,
                                      mrt_value** converted);

/* Runs one of PyTorch's operators, such as "aten::permute", outside any model. A name without an
 * overload means the first that fits the arguments, which all go by position; those that have
 * defaults may be left off the end. Dtypes and memory formats are PyTorch's numbers. As in PyTorch,
 * a result may be a view of an argument, with any strides, and "aten::add_" writes to one. Several
 * results are a tuple. Random operators draw the same numbers for the same `seed`. */
MRT_API mrt_status mrt_call_operator(const char* name, mrt_value* const* arguments, size_t count,
                                     uint64_t seed, mrt_value** result);

/* ---- Images -----------------------------------------------------------------------------------
 */

/* Channels are bytes, in the order of their names. Alpha is ignored. Chroma planes have a sample
 * for every two rows and columns, rounded up. */
typedef MRT_ENUM(mrt_pixel_format){
    MRT_PIXELS_RGBA = 0, /* Android's ARGB_8888 bitmaps. */
    MRT_PIXELS_BGRA = 1, /* Core Video's 32BGRA. */
    MRT_PIXELS_RGB = 2,   MRT_PIXELS_GRAY = 3,
    MRT_PIXELS_NV12 = 4,  /* A plane of Y, and one of U and V in pairs: Core Video's BiPlanar. */
    MRT_PIXELS_NV21 = 5,  /* A plane of Y, and one of V and U in pairs. */
    MRT_PIXELS_YUV420 = 6 /* Planes of Y, U and V, which may overlap: Android's YUV_420_888. */
} mrt_pixel_format;

/* The size is that of the pixels as they are stored. Each side may be up to 2^20. */
MRT_API mrt_status mrt_image_new(mrt_pixel_format format, int32_t width, int32_t height,
                                 mrt_image** image);
MRT_API void mrt_image_release(mrt_image* image);

/* Notes where plane `index` is. Only mrt_image_to_tensor reads it, so it must be valid during those
 * calls alone. Strides count bytes, and 0 means no gaps. The last row needs no padding. */
MRT_API mrt_status mrt_image_set_plane(mrt_image* image, int32_t index, const void* data,
                                       size_t size, size_t row_stride, size_t pixel_stride);

/* What makes it upright: a clockwise turn by a multiple of 90, and then a swap of left and right.
 */
MRT_API mrt_status mrt_image_set_orientation(mrt_image* image, int32_t degrees, bool mirror);

/* In video range, luma below 16 counts as 16. */
typedef MRT_ENUM(mrt_yuv_encoding){
    MRT_YUV_BT601_VIDEO = 0, /* The default, with the colours of PyTorch's TensorImageUtils. */
    MRT_YUV_BT601_FULL = 1,  /* As in JPEG. */
    MRT_YUV_BT709_VIDEO = 2, MRT_YUV_BT709_FULL = 3} mrt_yuv_encoding;
MRT_API mrt_status mrt_image_set_yuv_encoding(mrt_image* image, mrt_yuv_encoding encoding);

/* A new transform stretches the whole image bilinearly, and gives RGB from 0 to 1. */
MRT_API mrt_status mrt_transform_new(mrt_transform** transform);
MRT_API void mrt_transform_release(mrt_transform* transform);

/* Uses only this part of the upright image. A size of 0 by 0 means all of it. */
MRT_API mrt_status mrt_transform_set_region(mrt_transform* transform, int32_t left, int32_t top,
                                            int32_t width, int32_t height);

typedef MRT_ENUM(mrt_fit){
    MRT_FIT_STRETCH = 0,  /* To just that size. */
    MRT_FIT_CROP = 1,     /* In proportion, to cover it. */
    MRT_FIT_LETTERBOX = 2 /* In proportion, to lie inside it. */
} mrt_fit;

/* Scales the image to fit a size, which is the tensor's if it is 0 by 0. The result is centred on
 * the tensor, and cut or padded. torchvision's Resize(256) is MRT_FIT_CROP with 256 by 256. */
MRT_API mrt_status mrt_transform_set_fit(mrt_transform* transform, mrt_fit fit, int32_t width,
                                         int32_t height);

typedef MRT_ENUM(mrt_filter){
    MRT_FILTER_BILINEAR = 0,    /* Of four pixels, as OpenCV's INTER_LINEAR. */
    MRT_FILTER_ANTIALIASED = 1, /* Of all that a pixel covers, as PIL's BILINEAR and torchvision. */
    MRT_FILTER_NEAREST = 2      /* The one under a pixel's centre. */
} mrt_filter;
MRT_API mrt_status mrt_transform_set_filter(mrt_transform* transform, mrt_filter filter);

/* The colour around a letterbox, as 0xRRGGBB. It is normalised too. Black by default. */
MRT_API mrt_status mrt_transform_set_padding(mrt_transform* transform, int32_t color);

/* An element is (byte / 255 - mean) / deviation. `count` is 1, or 3 in the tensor's order. */
MRT_API mrt_status mrt_transform_set_normalization(mrt_transform* transform, const float* means,
                                                   const float* deviations, size_t count);

/* Whether the tensor's channels are BGR, and whether its shape is [1, height, width, channels]. */
MRT_API mrt_status mrt_transform_set_channels(mrt_transform* transform, bool blue_first, bool last);

/* Fills a tensor of shape [1, channels, height, width], in which the 1 may be left out, with 3
 * channels or 1 of grey. It is float32, or uint8 for the bytes themselves. Its strides may be in
 * any order, such as channels-last, but leave no gaps. Planes that are too small are an error, and
 * after any error the tensor is unchanged. `transform` may be NULL. Any number of threads may use
 * an image or a transform that none is changing. */
MRT_API mrt_status mrt_image_to_tensor(const mrt_image* image, const mrt_transform* transform,
                                       mrt_value* tensor);

/* Where the upright image, or its region, comes to lie in a tensor of that size: for mapping a
 * detector's boxes back. A crop starts below 0. It needs no planes. */
MRT_API mrt_status mrt_image_placement(const mrt_image* image, const mrt_transform* transform,
                                       int32_t tensor_width, int32_t tensor_height, int64_t* left,
                                       int64_t* top, int64_t* width, int64_t* height);

/* ---- Values in files --------------------------------------------------------------------------
 */

typedef MRT_ENUM(mrt_value_format){
    MRT_FORMAT_PT = 0, /* For torch.load. An object becomes a dict, and an enum member its value. */
    MRT_FORMAT_NPY = 1 /* For numpy.load. One tensor. */
} mrt_value_format;

/* Reads either format, or a .npz file as a dict. Tensors keep the strides that they were saved
 * with. */
MRT_API mrt_status mrt_value_load(const mrt_source* source, mrt_value** value);

/* If this fails, an older file at `path` stays whole. */
MRT_API mrt_status mrt_value_save(const mrt_value* value, mrt_value_format format,
                                  const char* path);

typedef mrt_status (*mrt_write_callback)(void* user_data, const void* data, size_t size);
MRT_API mrt_status mrt_value_write(const mrt_value* value, mrt_value_format format,
                                   mrt_write_callback write, void* user_data);

/* ---- Options ----------------------------------------------------------------------------------
 */

MRT_API mrt_status mrt_options_new(mrt_options** options);
MRT_API void mrt_options_release(mrt_options* options);

typedef MRT_ENUM(mrt_limit){
    MRT_LIMIT_MODEL_MEMORY = 0,     /* Bytes of tensors made at load. Half the device's memory. */
    MRT_LIMIT_SESSION_MEMORY = 1,   /* Bytes of each session's values and live results. The same. */
    MRT_LIMIT_CALL_DEPTH = 2,       /* 1,000 */
    MRT_LIMIT_GRAPH_SIZE = 3,       /* Operations in a method, with its calls inlined. 2,000,000 */
    MRT_LIMIT_INFLATED_BYTES = 4,   /* Of all the compressed records in an archive. 4 GiB */
    MRT_LIMIT_LOAD_STEPS = 5,       /* Loop turns and calls in __setstate__ methods. 10,000,000 */
    MRT_LIMIT_LOAD_MILLISECONDS = 6 /* In those methods. 30,000 */
} mrt_limit;
MRT_API mrt_status mrt_options_set_limit(mrt_options* options, mrt_limit limit, int64_t value);

/* When an operator that this build lacks is an error. */
typedef MRT_ENUM(mrt_operator_check){
    MRT_CHECK_FORWARD = 0,     /* At load, if a live branch of `forward` has it. The default. */
    MRT_CHECK_EVERYTHING = 1,  /* At load, wherever it is. */
    MRT_CHECK_WHEN_REACHED = 2 /* Only when a call gets to it. */
} mrt_operator_check;
MRT_API mrt_status mrt_options_set_operator_check(mrt_options* options, mrt_operator_check check);

/* Copies the whole source at load, so that its file or memory may change or go. Off by default. */
MRT_API mrt_status mrt_options_set_copy(mrt_options* options, bool copy);

/* Runs the TorchScript source in a file that has bytecode too. Off by default. */
MRT_API mrt_status mrt_options_set_prefer_source(mrt_options* options, bool prefer);

/* Reads the whole file at load, and refuses it unless the checksums of its weights match. Only .mrt
 * files and zip archives have any. Off by default. */
MRT_API mrt_status mrt_options_set_verify_checksums(mrt_options* options, bool verify);

/* Loads the model as after PyTorch's eval(): dropout is off, and norms use their running
 * statistics. Off by default, when the model runs as it was saved. A .mrt file keeps the mode of
 * its conversion, and is refused if that differs. */
MRT_API mrt_status mrt_options_set_eval(mrt_options* options, bool eval);

/* Leaves an attribute out of the compiled code, so that mrt_session_set_attribute never has to
 * compile it again, and so that a .mrt file can be given another value. */
MRT_API mrt_status mrt_options_keep_attribute(mrt_options* options, const char* name);

/* For each load, inspection or conversion, in all its phases. 0, the default, means none. */
MRT_API mrt_status mrt_options_set_timeout(mrt_options* options, double seconds);

/* From any thread: ends each of those that is using these options, and any that does so later. */
MRT_API mrt_status mrt_options_cancel(mrt_options* options);

typedef MRT_ENUM(mrt_log_level){
    MRT_LOG_INFO = 0,   /* What a model prints. */
    MRT_LOG_WARNING = 1 /* Each of mrt_model_warnings, during the load. */
} mrt_log_level;

/* Called on the thread of a load or a call, with a line that is safe to print. */
typedef void (*mrt_log_callback)(void* user_data, mrt_log_level level, const char* line);

/* Without one, lines go to logcat on Android, to os_log on iOS, and elsewhere to standard error.
 * `user_data` is borrowed until the options and their models are released. */
MRT_API mrt_status mrt_options_set_log(mrt_options* options, mrt_log_callback log,
                                       mrt_release_callback release, void* user_data);

/* Switches an optimisation, or "all", on or off. All are on by default, and results differ only by
 * rounding. The error for an unknown name lists the names. */
MRT_API mrt_status mrt_options_set_pass(mrt_options* options, const char* name, bool enabled);

/* On CPUs that are faster at it (ARMv8.2 and later; elsewhere nothing changes), layers and
 * attention multiply in 16-bit floats, and hand each other their results so. A model's own results
 * keep their dtypes but lose precision, and magnitudes above 65504 overflow. Off by default. */
MRT_API mrt_status mrt_options_set_half_precision(mrt_options* options, bool allow);

/* Does the work of an operator, on the thread of the call; several sessions may be in it at once.
 * The arguments are lent, with defaults filled in, and tensors row-major unless the signature marks
 * them as written. It sets every result, and mrt releases those. */
typedef mrt_status (*mrt_operator_callback)(void* user_data, mrt_value* const* arguments,
                                            size_t argument_count, mrt_value** results,
                                            size_t result_count);

/* Adds an operator. The signature is PyTorch's schema: "my::scale(Tensor x, float k=2.) -> Tensor".
 * `user_data` is borrowed until the options and their models are released. */
MRT_API mrt_status mrt_options_add_operator(mrt_options* options, const char* signature,
                                            mrt_operator_callback callback,
                                            mrt_release_callback release, void* user_data);

/* Sees a named weight during the load. It may set `*replacement`, which starts as NULL, to a tensor
 * of the same dtype and shape; mrt copies that and releases the handle. An error ends the load. */
typedef mrt_status (*mrt_weight_callback)(void* user_data, const char* name,
                                          const mrt_value* weight, mrt_value** replacement);

/* The weights are those that a MegEngine graph names, quantized ones as their integers, or the
 * tensor attributes of PyTorch's modules, named as in a state_dict. A .mrt file has none, and is
 * refused. `user_data` is borrowed until the options are released. */
MRT_API mrt_status mrt_options_set_weight_callback(mrt_options* options,
                                                   mrt_weight_callback callback,
                                                   mrt_release_callback release, void* user_data);

/* The details of each event are a dict. Loads have "name" (the extra file model_name, or else the
 * path, or else ""), "size" in bytes, and "extra_files", a dict of strings. Calls have "name" and
 * "method". Ends and failures add "milliseconds", and failures "status" and "error". */
typedef MRT_ENUM(mrt_event){MRT_EVENT_LOAD_STARTED = 0, MRT_EVENT_LOAD_ENDED = 1,
                            MRT_EVENT_LOAD_FAILED = 2,  MRT_EVENT_CALL_STARTED = 3,
                            MRT_EVENT_CALL_ENDED = 4,   MRT_EVENT_CALL_FAILED = 5} mrt_event;
typedef void (*mrt_observer_callback)(void* user_data, mrt_event event, const mrt_value* details);

/* The observer is called on the thread of each event. `user_data` is borrowed as above. */
MRT_API mrt_status mrt_options_set_observer(mrt_options* options, mrt_observer_callback observer,
                                            mrt_release_callback release, void* user_data);

/* ---- Models -----------------------------------------------------------------------------------
 */

/* Tells the format by content, verifies the file, and optimises `forward`. `options` may be NULL.
 */
MRT_API mrt_status mrt_model_load(const mrt_source* source, const mrt_options* options,
                                  mrt_model** model);
MRT_API void mrt_model_release(mrt_model* model);

/* `forward` comes first. */
MRT_API mrt_status mrt_model_method_count(const mrt_model* model, size_t* count);
MRT_API mrt_status mrt_model_method_name(const mrt_model* model, size_t index, const char** name);

/* A dict: "name", "signature" as one line, "result" (a type), and "parameters", a list of dicts
 * with "name", "type" and, if there is one, "default". */
MRT_API mrt_status mrt_model_describe_method(const mrt_model* model, const char* method,
                                             mrt_value** description);

/* The method as it runs, after optimisation, as a string for people. Its form may change. */
MRT_API mrt_status mrt_model_print_method(const mrt_model* model, const char* method,
                                          mrt_value** text);

/* The weights that the methods compute with, as they are held: a list of dicts with "layer" (a
 * module's path, as in a step), "dtype" (or "int4") and "bytes". One that is tied counts where it
 * is first used. The bias and the scales of a packed layer count with its weights. */
MRT_API mrt_status mrt_model_weights(const mrt_model* model, mrt_value** weights);

/* One of the `_extra_files` that the model was saved with. */
MRT_API mrt_status mrt_model_extra_file(const mrt_model* model, const char* name, const void** data,
                                        size_t* size);

/* A dict of strings: what was set when the model was converted or dumped. */
MRT_API mrt_status mrt_model_metadata(const mrt_model* model, mrt_value** metadata);

/* Whether a call may change what later calls in its session see, random numbers aside. If not, it
 * does not matter which session takes a call. */
MRT_API mrt_status mrt_model_has_state(const mrt_model* model, bool* has_state);

/* A list of strings: on what has loaded but may not be understood in full, on dropout and batch
 * statistics that are live, and, beginning "forward always fails", on that. */
MRT_API mrt_status mrt_model_warnings(const mrt_model* model, mrt_value** warnings);

/* Describes a model file without building its objects or running its code. `options` may be NULL.
 * The dict has:
 *   "format", "size", "bytecode_version" (or None), "operator_version", "class" (of the root)
 *   "methods"      as mrt_model_describe_method; or "name" and "error" if one cannot be read
 *   "functions"    dicts of "name", "operators" (names) and perhaps "error"
 *   "operators"    dicts of "name", "argument_count" (None if not recorded) and "argument_types"
 *   "types", "classes"                      that the code names, and that the objects have
 *   "missing_operators", "missing_classes"  that this build lacks, in live and dead code alike
 *   "extra_files", "metadata"  dicts of strings
 *   "format_version"  or None, if the container has no version of its own
 *   "warnings"        strings, on what loads but may not be understood in full
 *   "graph"           None but for a MegEngine graph: "inputs" and "weights" (dicts of "name",
 *                     "dtype", "shape" and, if quantized, "scale" and "zero_point"), "outputs" and
 *                     "variables" (names), "aliases" (the variable of each), "test_cases" (a
 *                     count), "megengine_version" and "optimize_options" (MegEngine's numbers) */
MRT_API mrt_status mrt_inspect(const mrt_source* source, const mrt_options* options,
                               mrt_value** description);

/* ---- Conversion -------------------------------------------------------------------------------
 */

typedef MRT_ENUM(mrt_model_format){
    MRT_MODEL_FORMAT_MRT = 0, /* Compiled, with packed weights. It runs on every CPU. */
    MRT_MODEL_FORMAT_MGE = 1  /* A MegEngine graph. */
} mrt_model_format;

MRT_API mrt_status mrt_conversion_new(mrt_model_format format, mrt_conversion** conversion);
MRT_API void mrt_conversion_release(mrt_conversion* conversion);

/* What a model runs without. All is kept by default, as far as the format has a place for it. */
typedef MRT_ENUM(mrt_detail){MRT_DETAIL_SOURCE_LOCATIONS = 0, MRT_DETAIL_OPERATOR_NAMES = 1,
                             MRT_DETAIL_VARIABLE_NAMES = 2, MRT_DETAIL_WEIGHT_NAMES = 3} mrt_detail;
MRT_API mrt_status mrt_conversion_set_keep(mrt_conversion* conversion, mrt_detail detail,
                                           bool keep);

/* A weight that the model needs both packed and plain is stored in both forms, unless this is on:
 * each load then packs it, into private memory. */
MRT_API mrt_status mrt_conversion_set_prefer_size(mrt_conversion* conversion, bool prefer);

/* For MRT_MODEL_FORMAT_MRT: rounds the weights of linear, convolutional and recurrent layers and of
 * embedding tables. A layer that is too small or too sensitive keeps more bits. Weights that are
 * not finite are an error. */
typedef MRT_ENUM(mrt_weights){MRT_WEIGHTS_UNCHANGED = 0, MRT_WEIGHTS_FLOAT16 = 1,
                              MRT_WEIGHTS_INT8 = 2, MRT_WEIGHTS_INT4 = 3} mrt_weights;
MRT_API mrt_status mrt_conversion_set_weights(mrt_conversion* conversion, mrt_weights weights);

/* Leaves the weights of some modules, and of those inside them, as they are. The pattern is for a
 * path such as "layers.0.mlp", with a shell's `*`, `?` and `[...]`. It must match a layer. */
MRT_API mrt_status mrt_conversion_add_kept_layers(mrt_conversion* conversion, const char* pattern);

/* Adds to the model's own metadata, or replaces an item of it. */
MRT_API mrt_status mrt_conversion_set_metadata(mrt_conversion* conversion, const char* key,
                                               const char* value);

/* For MRT_MODEL_FORMAT_MGE: the arguments of `forward` to fix the graph for, and a further name for
 * one of its outputs. */
MRT_API mrt_status mrt_conversion_set_example_inputs(mrt_conversion* conversion,
                                                     mrt_value* const* arguments, size_t count);
MRT_API mrt_status mrt_conversion_add_output_alias(mrt_conversion* conversion, const char* alias,
                                                   const char* output);

/* Says how far a stage, such as "compiling" or "writing", has come. An error ends the conversion.
 */
typedef mrt_status (*mrt_progress_callback)(void* user_data, const char* stage, int64_t done,
                                            int64_t total);

/* `user_data` is borrowed until the conversion is released. */
MRT_API mrt_status mrt_conversion_set_progress(mrt_conversion* conversion,
                                               mrt_progress_callback progress,
                                               mrt_release_callback release, void* user_data);

/* Loads a model with `options`, and writes it to `path`. If this fails, an older file there stays
 * whole. The report is a dict with "format", "size" in bytes and "operator_count", and for a
 * MegEngine graph "inputs" and "outputs" as in mrt_inspect. If weights were to shrink, "layers" has
 * a dict for each: "name", "shape", "weights" (such as "int8"), "size_before" and "size" in bytes,
 * "error" (the norm of the change over that of the weight), and "reason": None, or why it is not as
 * asked. `options`, `conversion` (for a .mrt file) and `report` may each be NULL. */
MRT_API mrt_status mrt_convert(const mrt_source* source, const mrt_options* options,
                               const mrt_conversion* conversion, const char* path,
                               mrt_value** report);

/* ---- Sessions ---------------------------------------------------------------------------------
 */

/* `threads` counts the caller's; 0 means one for each fast core. The others sleep between calls. */
MRT_API mrt_status mrt_session_new(const mrt_model* model, int32_t threads, mrt_session** session);

/* No call may be running in it. */
MRT_API void mrt_session_release(mrt_session* session);

/* Arguments that have defaults may be left off the end. As in Python, an int serves for a float and
 * a tuple for a list. Shapes may change from call to call. */
MRT_API mrt_status mrt_session_call(mrt_session* session, const char* method,
                                    mrt_value* const* arguments, size_t count, mrt_value** result);

/* A copy of an attribute, by a dotted name such as "encoder.gain", as this session has it. */
MRT_API mrt_status mrt_session_get_attribute(mrt_session* session, const char* name,
                                             mrt_value** value);

/* Gives the attribute a copy of the value, in this session alone and until it is reset. The first
 * time for an attribute that the model never assigns itself, its methods are compiled again; see
 * mrt_options_keep_attribute. */
MRT_API mrt_status mrt_session_set_attribute(mrt_session* session, const char* name,
                                             const mrt_value* value);

/* From any thread: ends the call that is running, if there is one, before its next operator or loop
 * turn. State that it has changed stays changed. */
MRT_API mrt_status mrt_session_cancel(mrt_session* session);

/* For each later call. 0, the default, means none. */
MRT_API mrt_status mrt_session_set_timeout(mrt_session* session, double seconds);

/* Random operators draw the same numbers for the same seed, which is 0 at first. They are not
 * PyTorch's numbers. */
MRT_API mrt_status mrt_session_set_seed(mrt_session* session, uint64_t seed);

/* Results are row-major. With this on, they keep the layout that they were computed in, which may
 * save a copy: read their strides. That is PyTorch's layout if the pass "result_layout" is off. */
MRT_API mrt_status mrt_session_set_keep_strides(mrt_session* session, bool keep);

/* Lets convolutions and linear layers with constant weights multiply in 16-bit floats, on CPUs that
 * are faster at it (ARMv8.2 and later; elsewhere nothing changes). Results lose precision, and
 * magnitudes above 65504 overflow. Off at first. mrt_options_set_half_precision goes further. */
MRT_API mrt_status mrt_session_set_half_precision(mrt_session* session, bool allow);

/* Puts the attributes that have been changed back to how the file has them. */
MRT_API mrt_status mrt_session_reset(mrt_session* session);

/* Saves the attributes as they are now; random numbers and settings are no part of that. Neither
 * saving nor restoring copies a tensor: the next call that writes to one copies it first. Only an
 * argument that the model has stored is copied at once, and the session then lets go of it. */
MRT_API mrt_status mrt_session_save(mrt_session* session, mrt_snapshot** snapshot);
MRT_API void mrt_snapshot_release(mrt_snapshot* snapshot);

/* Gives the attributes those values, any number of times, in any session of the same mrt_model.
 * To fork a session, restore its snapshot in a new one. */
MRT_API mrt_status mrt_session_restore(mrt_session* session, const mrt_snapshot* snapshot);

/* Returns the memory that is kept for later calls to the system. */
MRT_API mrt_status mrt_session_trim(mrt_session* session);

typedef MRT_ENUM(mrt_statistic){
    MRT_STATISTIC_LIVE_BYTES = 0, /* In tensors, those of live results too. */
    MRT_STATISTIC_PEAK_LIVE_BYTES = 1, MRT_STATISTIC_CACHED_BYTES = 2, /* Kept for later calls. */
    MRT_STATISTIC_SYSTEM_ALLOCATIONS =
        3 /* Times that the system was asked for a tensor's memory. */
} mrt_statistic;
MRT_API mrt_status mrt_session_statistic(mrt_session* session, mrt_statistic statistic,
                                         int64_t* value);

/* Called after each operator, with its arguments in short and its times on a steady clock. */
typedef void (*mrt_profiler_callback)(void* user_data, const char* operator_name,
                                      const char* arguments, int64_t start_ns, int64_t end_ns);

/* NULL switches it off. `user_data` is borrowed until then, or until the session is released. */
MRT_API mrt_status mrt_session_set_profiler(mrt_session* session, mrt_profiler_callback profiler,
                                            void* user_data);

/* ---- Seeing inside ----------------------------------------------------------------------------
 */

/* Called after each operator, on the thread of the call. An error ends the call. The dict has:
 *   "operator"            its name
 *   "layers"              the path of its module, such as "features.0", or one for each layer that
 *                         it has fused. "" is the root module, or one that the file does not name
 *   "result_module"       that of the last operator fused into it, such as an activation
 *   "arguments", "shapes" its arguments and its results, in short
 *   "operations"          the multiplications and additions of a product, a convolution or an
 *                         attention, as a float; 0 for other operators
 *   "start_ns", "end_ns"  on a steady clock
 *   "results"             if asked for: a list of copies, which mrt_value_share lets you keep */
typedef mrt_status (*mrt_step_callback)(void* user_data, const mrt_value* step);

/* NULL switches it off. `user_data` is borrowed until the next watcher is set, or the session is
 * released. Watching changes no result, and costs nothing while it is off. */
MRT_API mrt_status mrt_session_set_watcher(mrt_session* session, bool with_results,
                                           mrt_step_callback watcher, mrt_release_callback release,
                                           void* user_data);

/* Compares two runs of one network, layer by layer. A run is a dict of a call's "result" and its
 * "steps", each with at least "operator", "layers", "result_module" and "results". The report has:
 *   "steps"             for each product and each module's result that both runs have: "operator",
 *                       "layers", "result_module", "shape", "largest_difference", and "error", the
 *                       norm of the difference over that of the reference
 *   "first_divergence"  the index of the first whose error is above the tolerance, or None
 *   "result"            "error" and "largest_difference", of the worst item of the call's result
 *   "agrees"            whether that error is within the tolerance
 * Results that differ in shape, in an integer or in a text have an infinite error. */
MRT_API mrt_status mrt_compare_runs(const mrt_value* reference, const mrt_value* candidate,
                                    double tolerance, mrt_value** report);

#undef MRT_ENUM

#ifdef __cplusplus
}
#endif

#endif /* MRT_H_ */
