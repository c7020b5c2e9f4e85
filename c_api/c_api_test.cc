#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "c_api/testing.h"

namespace mrt::testing {
namespace {

Source Open(const std::string& name) {
  return NewSource(mrt_source_open_path, ("testdata/models/" + name).c_str());
}

std::string Contents(const std::string& name) {
  return (std::ostringstream() << std::ifstream("testdata/models/" + name).rdbuf()).str();
}

// The model is released before its session is used.
Session StartOn(const Source& source, const mrt_options* options = nullptr) {
  return Start(Load(source, options), 1);
}

std::string Text(const Value& string) {
  const char* text = "";
  size_t size = 0;
  EXPECT_OK(mrt_value_get_string(string.get(), &text, &size));
  return {text, size};
}

void Count(void* counter) { ++*static_cast<int*>(counter); }

void ExpectRuns(const Source& toolbox) {
  EXPECT_EQ(Floats(Call(StartOn(toolbox), "forward", Vector({1, 2}))), (std::vector<float>{6, 12}));
}

TEST(Exported, TakesAndGivesDataclassesAsDicts) {
  const Session session = Start(Load("testdata/exported/2.14.1/structured.pt2"), 1);
  const Value samples = New(mrt_session_call, session.get(), "get_all_bundled_inputs", nullptr, 0);
  const Value last = New(mrt_value_item, New(mrt_value_item, samples.get(), 0).get(), 0);
  const Value head = Vector({100}), tail = Vector({0, 900, 0});
  mrt_value* const items[] = {head.get(), tail.get()};
  const Value parts = New(mrt_value_new_list, items, 2);
  mrt_value* const arguments[] = {last.get(), parts.get()};
  const Value report = New(mrt_session_call, session.get(), "forward", arguments, 2);
  const Value score = New(mrt_value_find, New(mrt_value_find, report.get(), "best").get(), "score");
  EXPECT_NEAR(Floats(score)[0], 900 * 2.5, 20);  // The sample adds a little noise.
}

TEST(Sources, MemoryIsCopiedOrBorrowedAtAnyAddress) {
  std::string bytes = "x" + Contents("toolbox.ptl");
  int released = 0;
  Session session = StartOn(
      NewSource(mrt_source_borrow_memory, bytes.data() + 1, bytes.size() - 1, Count, &released));
  EXPECT_EQ(Floats(Call(session, "forward", Vector({1}))), std::vector<float>{6});
  EXPECT_EQ(released, 0);
  session.reset();
  EXPECT_EQ(released, 1);

  const auto options = Own(mrt_options_release, mrt_options_new);
  EXPECT_OK(mrt_options_set_copy(options.get(), true));
  session = StartOn(
      NewSource(mrt_source_borrow_memory, bytes.data() + 1, bytes.size() - 1, Count, &released),
      options.get());
  EXPECT_EQ(released, 2);

  const Source copy = NewSource(mrt_source_copy_memory, bytes.data() + 1, bytes.size() - 1);
  bytes.assign(bytes.size(), '\0');
  ExpectRuns(copy);
}

TEST(Sources, ADescriptorGivesARangeOfALargerFile) {
  const std::string model = Contents("toolbox.ff");
  const std::string path = ::testing::TempDir() + "app.apk";
  std::ofstream(path) << std::string(4100, '.') << model << "trailer";
  const int descriptor = open(path.c_str(), O_RDONLY);
  const Source source = NewSource(mrt_source_open_descriptor, descriptor, 4100, model.size());
  close(descriptor);
  ExpectRuns(source);
}

TEST(Sources, AStreamIsReadToItsEndOrItsError) {
  std::istringstream stream(Contents("toolbox.ptl"));
  const mrt_read_callback read = [](void* user_data, void* buffer, size_t capacity, size_t* size) {
    *size = static_cast<std::istream*>(user_data)->readsome(static_cast<char*>(buffer),
                                                            std::min<size_t>(capacity, 999));
    return MRT_OK;
  };
  ExpectRuns(NewSource(mrt_source_read, read, static_cast<std::istream*>(&stream), 0));

  mrt_source* source;
  const mrt_read_callback fail = [](void*, void*, size_t, size_t*) {
    return mrt_fail(MRT_ERROR_IO, "wrong key");
  };
  EXPECT_EQ(mrt_source_read(fail, nullptr, 0, &source), MRT_ERROR_IO);
  EXPECT_STREQ(mrt_last_error(), "the read callback failed: wrong key");
  EXPECT_EQ(source, nullptr);
}

TEST(Values, EveryKindGoesThroughAModelAndComesBack) {
  const Value number = New(mrt_value_new_int, INT64_MIN);
  const Value text = New(mrt_value_new_string, "a\0b", 3);
  mrt_value* const one[] = {number.get()};
  mrt_value* const key[] = {text.get()};
  const char* const names[] = {"width"};
  const Value values[] = {New(mrt_value_new_none),
                          New(mrt_value_new_bool, true),
                          number,
                          New(mrt_value_new_float, 0.5),
                          New(mrt_value_new_complex, 1, -2),
                          text,
                          New(mrt_value_new_device, "cpu"),
                          Vector({1}),
                          New(mrt_value_new_list, one, 1),
                          New(mrt_value_new_tuple, one, 1),
                          New(mrt_value_new_dict, key, one, 1),
                          New(mrt_value_new_object, "__torch__.Box", names, one, 1),
                          New(mrt_value_new_enum_member, "__torch__.Side", number.get())};
  const Session session = StartOn(Open("toolbox.ptl"));
  std::vector<Value> back;
  for (const Value& value : values) {
    mrt_kind kind;
    EXPECT_OK(mrt_value_kind(back.emplace_back(Call(session, "echo", value)).get(), &kind));
    EXPECT_EQ(kind, std::ssize(back) - 1);
    int64_t item = 0;
    if (kind < MRT_LIST) continue;
    EXPECT_OK(mrt_value_get_int(New(mrt_value_item, back.back().get(), 0).get(), &item));
    EXPECT_EQ(item, INT64_MIN);
  }
  bool flag = false;
  double parts[3] = {};
  const char* class_name = "";
  EXPECT_OK(mrt_value_get_bool(back[MRT_BOOL].get(), &flag));
  EXPECT_OK(mrt_value_get_float(back[MRT_FLOAT].get(), &parts[0]));
  EXPECT_OK(mrt_value_get_complex(back[MRT_COMPLEX].get(), &parts[1], &parts[2]));
  EXPECT_OK(mrt_value_class_name(back[MRT_OBJECT].get(), &class_name));
  EXPECT_EQ(std::tuple(flag, parts[0], parts[1], parts[2]), std::tuple(true, 0.5, 1.0, -2.0));
  EXPECT_STREQ(class_name, "__torch__.Box");
  EXPECT_EQ(Text(New(mrt_value_key, back[MRT_DICT].get(), 0)), std::string("a\0b", 3));
  EXPECT_EQ(Text(New(mrt_value_key, back[MRT_OBJECT].get(), 0)), "width");
}

TEST(Tensors, BorrowedStridesAreHonouredAndResultsAreRowMajorUnlessAsked) {
  float memory[] = {1, 2, 3, 4, 5, 6};
  const int64_t sizes[] = {2, 3};
  const int64_t strides[] = {1, 2};
  const Value input = New(mrt_tensor_borrow, MRT_FLOAT32, sizes, strides, 2, memory, sizeof memory,
                          nullptr, nullptr);
  const Session session = StartOn(Open("toolbox.ptl"));
  memory[0] = 0;
  EXPECT_EQ(Floats(Call(session, "forward", input)), (std::vector<float>{0, 18, 30, 12, 24, 36}));
  EXPECT_OK(mrt_session_set_keep_strides(session.get(), true));
  EXPECT_EQ(Floats(Call(session, "forward", input)), (std::vector<float>{0, 12, 18, 24, 30, 36}));

  mrt_value* refused;
  int released = 0;
  EXPECT_EQ(
      mrt_tensor_borrow(MRT_FLOAT32, sizes, nullptr, 2, memory, 20, Count, &released, &refused),
      MRT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(released, 1);
}

TEST(Tensors, AViewSharesWritesAndACopyOnWriteDoesNot) {
  const Value original = Vector({1, 2, 3});
  const int64_t two = 2;
  const Value view = New(mrt_tensor_view, original.get(), &two, nullptr, 1);
  const Value copy = New(mrt_tensor_copy_on_write, original.get());
  const auto write = [](const Value& tensor, float first) {
    void* data = nullptr;
    EXPECT_OK(mrt_tensor_mutable_data(tensor.get(), &data, nullptr));
    *static_cast<float*>(data) = first;
  };
  write(copy, 8);
  write(view, 9);
  EXPECT_EQ(Floats(original), (std::vector<float>{9, 2, 3}));
  EXPECT_EQ(Floats(view), (std::vector<float>{9, 2}));
  EXPECT_EQ(Floats(copy), (std::vector<float>{8, 2, 3}));

  const int64_t too_far = 3;
  mrt_value* refused;
  EXPECT_EQ(mrt_tensor_view(original.get(), &two, &too_far, 1, &refused),
            MRT_ERROR_INVALID_ARGUMENT);
}

TEST(Tensors, AQuantizedOneSurvivesAFile) {
  const int8_t elements[] = {3, 5};
  const int64_t size = 2;
  const double scales[] = {0.5, 2};
  const double zero_points[] = {1, -1};
  const Value quantized =
      New(mrt_tensor_new_quantized, New(mrt_tensor_new, MRT_INT8, &size, 1, elements, 2).get(),
          scales, zero_points, 2, 0);
  const std::string path = ::testing::TempDir() + "quantized.pt";
  EXPECT_OK(mrt_value_save(quantized.get(), MRT_FORMAT_PT, path.c_str()));
  const Value loaded = New(mrt_value_load, NewSource(mrt_source_open_path, path.c_str()).get());
  EXPECT_EQ(Floats(New(mrt_tensor_convert, loaded.get(), MRT_FLOAT32)),
            (std::vector<float>{1, 12}));
}

TEST(Handles, NullAndWrongOnesGiveAnError) {
  const Value value = New(mrt_value_new_int, 1);
  mrt_session* session;
  double number;
  EXPECT_EQ(mrt_session_new(nullptr, 1, &session), MRT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(mrt_session_new(reinterpret_cast<mrt_model*>(value.get()), 1, &session),
            MRT_ERROR_INVALID_ARGUMENT);
  EXPECT_STREQ(mrt_last_error(), "expected an mrt_model, but got something else");
  EXPECT_EQ(mrt_value_get_float(value.get(), &number), MRT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(mrt_value_get_int(value.get(), nullptr), MRT_ERROR_INVALID_ARGUMENT);
  mrt_model_release(nullptr);
}

TEST(WeightCallback, SeesAndReplacesWeights) {
  std::vector<std::string> names;
  const mrt_weight_callback zero = [](void* user_data, const char* name, const mrt_value* weight,
                                      mrt_value** replacement) {
    static_cast<std::vector<std::string>*>(user_data)->emplace_back(name);
    size_t rank;
    const int64_t* sizes;
    EXPECT_OK(mrt_tensor_shape(weight, &rank, &sizes, nullptr));
    return mrt_tensor_new(MRT_FLOAT32, sizes, rank, nullptr, 0, replacement);
  };
  const auto options = Own(mrt_options_release, mrt_options_new);
  EXPECT_OK(mrt_options_set_weight_callback(options.get(), zero, nullptr, &names));
  const Source source = Open("../megengine/transposed.v2_optimized.mge");
  const int64_t sizes[] = {1, 3, 4, 4};
  const Value image = New(mrt_tensor_new, MRT_FLOAT32, sizes, 4, nullptr, 0);
  const std::vector<float> zeros = Floats(Call(StartOn(source, options.get()), "forward", image));
  EXPECT_EQ(zeros, std::vector<float>(zeros.size()));
  EXPECT_NE(zeros, Floats(Call(StartOn(source), "forward", image)));
  EXPECT_EQ(std::count(names.begin(), names.end(), "7.weight"), 1);

  const mrt_weight_callback refuse = [](void*, const char* name, const mrt_value*, mrt_value**) {
    return mrt_fail(MRT_ERROR_IO, name);
  };
  EXPECT_OK(mrt_options_set_weight_callback(options.get(), refuse, nullptr, nullptr));
  mrt_model* model;
  EXPECT_EQ(mrt_model_load(Open("convnet.ptl").get(), options.get(), &model), MRT_ERROR_IO);
  EXPECT_NE(std::strstr(mrt_last_error(), ".weight"), nullptr) << mrt_last_error();
}

TEST(Observer, HearsOfLoadsAndCalls) {
  std::vector<std::string> log;
  const mrt_observer_callback observe = [](void* user_data, mrt_event event,
                                           const mrt_value* details) {
    std::string line = std::to_string(event) + " " + Text(New(mrt_value_find, details, "name"));
    if (event >= MRT_EVENT_CALL_STARTED) line += " " + Text(New(mrt_value_find, details, "method"));
    if (event == MRT_EVENT_LOAD_FAILED)
      line += " " + Text(New(mrt_value_find, details, "error")).substr(0, 32);
    static_cast<std::vector<std::string>*>(user_data)->push_back(line);
  };
  const auto options = Own(mrt_options_release, mrt_options_new);
  EXPECT_OK(mrt_options_set_observer(options.get(), observe, nullptr, &log));
  const Session session = StartOn(Open("toolbox.ptl"), options.get());
  Call(session, "echo", Vector({1}));
  mrt_value* result;
  mrt_model* model;
  EXPECT_EQ(mrt_session_call(session.get(), "absent", nullptr, 0, &result), MRT_ERROR_NOT_FOUND);
  EXPECT_EQ(mrt_model_load(Open("version99.ptl").get(), options.get(), &model),
            MRT_ERROR_UNSUPPORTED);
  EXPECT_EQ(log, (std::vector<std::string>{
                     "0 toolbox", "1 toolbox", "3 toolbox echo", "4 toolbox echo",
                     "3 toolbox absent", "5 toolbox absent", "0 testdata/models/version99.ptl",
                     "2 testdata/models/version99.ptl the file has bytecode version 99"}));
}

TEST(CustomOperators, GetTheirDefaultsAndGiveSeveralResults) {
  const mrt_operator_callback halves = [](void*, mrt_value* const* arguments, size_t,
                                          mrt_value** results, size_t) {
    mrt_value_share(arguments[0], &results[0]);
    return mrt_value_share(Vector({100}).get(), &results[1]);
  };
  const mrt_operator_callback give_factor = [](void*, mrt_value* const* arguments, size_t,
                                               mrt_value** results, size_t) {
    double factor = 0;
    mrt_value_get_float(arguments[1], &factor);
    if (factor == 10) return mrt_fail(MRT_ERROR_UNSUPPORTED, "too large");
    return mrt_value_share(Vector({static_cast<float>(factor)}).get(), &results[0]);
  };
  for (const bool source : {false, true}) {
    const auto options = Own(mrt_options_release, mrt_options_new);
    EXPECT_OK(mrt_options_set_prefer_source(options.get(), source));
    EXPECT_OK(mrt_options_add_operator(
        options.get(), "example::halves(Tensor x) -> (Tensor, Tensor)", halves, nullptr, nullptr));
    EXPECT_OK(mrt_options_add_operator(options.get(),
                                       "example::scale(Tensor x, float factor=2.) -> Tensor",
                                       give_factor, nullptr, nullptr));
    const Session session = StartOn(Open("custom.ptl"), options.get());
    const Value x = Vector({1});
    EXPECT_EQ(Floats(Call(session, "forward", x)), std::vector<float>{102});
    mrt_value* argument = x.get();
    mrt_value* result;
    EXPECT_EQ(mrt_session_call(session.get(), "scale", &argument, 1, &result),
              MRT_ERROR_UNSUPPORTED);
    EXPECT_NE(std::strstr(mrt_last_error(), "too large\n  in example::scale(float32[1], 10.0)"),
              nullptr)
        << mrt_last_error();
  }
}

}  // namespace
}  // namespace mrt::testing
