#include "tools/mrt/inputs.h"

#include <filesystem>
#include <map>

#include "cc/base/platform.h"
#include "tools/mrt/json.h"
#include "tools/mrt/load.h"
#include "tools/mrt/picture.h"

namespace mrt::cli {
namespace {

Value ReadFile(const std::string& path, const PictureFlags& picture) {
  const Bytes file = MapFile(path);
  try {
    return LooksLikePicture(file.view()) ? ReadPicture(file.view(), picture)
                                         : Value::From(mrt_value_load, OpenSource(path).get());
  } catch (const Error& error) {
    Fail(error.code(), path, ": ", error.what());
  }
}

bool IsText(const std::string& type) { return type == "str" || type == "Optional[str]"; }
bool LooksLikeLiteral(const std::string& text) { return text.find_first_of("[{(\"") == 0; }

bool IsFile(const std::string& path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable);
}

// The parameter's type settles what the text means: `3` for a str is text, not a number.
Value ReadArgument(const std::string& text, const std::string& type, const PictureFlags& picture) {
  if (type == "str" || (type == "Optional[str]" && text != "None") || type == "Device")
    return Value::String(text);
  if (const std::optional<Value> literal =
          ParseLiteral(text, type == "Tensor" || type == "Optional[Tensor]"))
    return *literal;
  MRT_CHECK(
      !LooksLikeLiteral(text) || IsFile(text), text,
      " is neither a file nor a literal; write literals as JSON, such as [1, 2] or {\"a\": 1.5}");
  Value value = ReadFile(text, picture);
  if (type != "List[Tensor]" || value.kind() != MRT_TENSOR) return value;
  return Value::From(mrt_value_new_list, Handles({value}).data(), 1);
}

// The parameter that a word of the form NAME=TEXT names. Names may hold `=` themselves.
std::optional<size_t> NamedParameter(const std::string& word,
                                     const std::vector<Value>& parameters) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (word.starts_with(parameters[i]["name"].AsString() + "=")) return i;
  }
  return std::nullopt;
}

std::vector<std::string> NamesOf(const std::vector<Value>& parameters) {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Value& parameter : parameters) names.push_back(parameter["name"].AsString());
  return names;
}

// Words with a name come first, and the others fill the gaps in order. Where a str can take any
// word, no word has a name.
std::vector<Value> ReadWords(const CallFlags& flags, const std::vector<Value>& parameters) {
  const auto type_of = [&](size_t i) {
    return i < parameters.size() ? parameters[i]["type"].AsString() : "Any";
  };
  bool takes_text = false;
  for (size_t i = 0; i < parameters.size(); ++i) takes_text |= IsText(type_of(i));

  std::map<size_t, std::string> words;
  std::vector<std::string> unnamed;
  for (const std::string& word : flags.inputs) {
    const std::optional<size_t> named =
        takes_text ? std::nullopt : NamedParameter(word, parameters);
    const size_t equals = named ? parameters[*named]["name"].AsString().size() : word.find('=');
    if (named) {
      MRT_CHECK(words.emplace(*named, word.substr(equals + 1)).second, "the input ",
                word.substr(0, equals), " is given twice");
      continue;
    }
    MRT_CHECK(takes_text || equals == std::string::npos || LooksLikeLiteral(word) || IsFile(word),
              "there is no input named ", word.substr(0, equals), "; there are ",
              Join(NamesOf(parameters)));
    unnamed.push_back(word);
  }
  for (size_t i = 0; const std::string& word : unnamed) {
    while (!words.emplace(i, word).second) ++i;
  }

  std::vector<Value> arguments;
  for (const auto& [index, word] : words) {
    while (arguments.size() < index) {
      const Value& skipped = parameters[arguments.size()];
      MRT_CHECK(skipped.Find("default"), "the input ", skipped["name"].AsString(), " is missing");
      arguments.push_back(skipped["default"]);
    }
    arguments.push_back(ReadArgument(word, type_of(index), flags.picture));
  }
  return arguments;
}

std::vector<Value> ReadBundled(const Model& model, const CallFlags& flags) {
  std::string getter = "get_all_bundled_inputs_for_" + flags.method;
  if (!HasMethod(model, getter) && flags.method == "forward") getter = "get_all_bundled_inputs";
  MRT_CHECK(HasMethod(model, getter), "the model has no bundled inputs for ", flags.method);
  const Value all = Call(NewSession(model, flags), getter, {});
  MRT_CHECK(static_cast<size_t>(flags.bundled_input) < all.count(), "the model has ", all.count(),
            " bundled inputs, numbered from 0, and no input ", flags.bundled_input);
  return all.item(flags.bundled_input).items();
}

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    parts.emplace_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

Value Ones(const std::vector<int64_t>& sizes, const std::string& type, const std::string& format) {
  MRT_CHECK(type == "float" || type == "uint8_t" || type == "int64",
            "an input type is float, uint8_t or int64, not ", type);
  MRT_CHECK(format == "contiguous_format" || (format == "channels_last" && sizes.size() == 4),
            "an input's memory format is contiguous_format or, for 4 dimensions, channels_last");
  const mrt_dtype dtype = type == "float" ? MRT_FLOAT32 : type == "int64" ? MRT_INT64 : MRT_UINT8;
  uint8_t one = 1;
  const std::vector<int64_t> repeating(sizes.size(), 0);
  const Value expanded = Value::From(mrt_tensor_borrow, MRT_UINT8, sizes.data(), repeating.data(),
                                     sizes.size(), &one, 1, nullptr, nullptr);
  auto ones = std::make_unique<Value>(Value::From(mrt_tensor_convert, expanded.get(), dtype));
  if (format != "channels_last") return *ones;

  void* data;
  size_t size;
  Check(mrt_tensor_mutable_data(ones->get(), &data, &size));
  const int64_t strides[] = {sizes[1] * sizes[2] * sizes[3], 1, sizes[1] * sizes[3], sizes[1]};
  const auto release = [](void* owner) { delete static_cast<Value*>(owner); };
  return Value::From(mrt_tensor_borrow, dtype, sizes.data(), strides, 4, data, size, +release,
                     ones.release());
}

}  // namespace

bool HasMethod(const Model& model, const std::string& name) {
  const char* each;
  for (size_t i = 0; mrt_model_method_name(model.get(), i, &each) == MRT_OK; ++i) {
    if (each == name) return true;
  }
  return false;
}

std::vector<Value> ReadArguments(const std::string& path, const PictureFlags& picture) {
  const Value all = ReadFile(path, picture);
  return all.kind() == MRT_TUPLE ? all.items() : std::vector<Value>{all};
}

std::vector<Value> ReadArguments(const Model& model, const CallFlags& flags) {
  const Value parameters =
      Value::From(mrt_model_describe_method, model.get(), flags.method.c_str())["parameters"];
  if (flags.bundled_input >= 0) return ReadBundled(model, flags);
  if (!flags.inputs_file.empty()) return ReadArguments(flags.inputs_file, flags.picture);
  return ReadWords(flags, parameters.items());
}

std::vector<Value> MakeSyntheticArguments(const SyntheticInputFlags& flags) {
  const std::vector<std::string> shapes = Split(flags.dims, ';');
  const auto for_each_input = [&](const std::string& text, const char* absent, const char* flag) {
    std::vector<std::string> parts =
        text.empty() ? std::vector<std::string>(shapes.size(), absent) : Split(text, ';');
    MRT_CHECK(shapes.empty() || parts.size() == shapes.size(), flag,
              " needs one item for each of the ", shapes.size(), " inputs");
    return parts;
  };
  const std::vector<std::string> types = for_each_input(flags.types, "float", "--input_type");
  const std::vector<std::string> formats =
      for_each_input(flags.memory_formats, "contiguous_format", "--input_memory_format");
  std::vector<Value> arguments;
  for (size_t i = 0; i < shapes.size(); ++i) {
    std::vector<int64_t> sizes;
    for (const std::string& size : Split(shapes[i], ',')) {
      MRT_CHECK(ParseInteger(size), "\"", shapes[i], "\" is not a shape such as 1,3,224,224");
      sizes.push_back(*ParseInteger(size));
    }
    arguments.push_back(Ones(sizes, types[i], formats[i]));
  }
  if (flags.text_length > 0)
    arguments.push_back(Value::Tensor<int64_t>(MRT_INT64, {1}, {flags.text_length}));
  return arguments;
}

}  // namespace mrt::cli
