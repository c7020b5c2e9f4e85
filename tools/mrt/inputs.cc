#include "tools/mrt/inputs.h"

#include <algorithm>
#include <map>

#include "tools/mrt/files.h"
#include "tools/mrt/json.h"
#include "tools/mrt/load.h"
#include "tools/mrt/media/bitmap.h"
#include "tools/mrt/media/wav.h"
#include "tools/mrt/picture.h"
#include "tools/mrt/show.h"

namespace mrt::cli {
namespace {

bool IsText(const std::string& type) { return type == "str" || type == "Optional[str]"; }
bool IsTensor(const std::string& type) { return type == "Tensor" || type == "Optional[Tensor]"; }
bool LooksLikeLiteral(const std::string& text) { return text.find_first_of("[{(\"") == 0; }

std::string TypeAt(const std::vector<Value>& parameters, size_t index) {
  return index < parameters.size() ? parameters[index]["type"].AsString() : "Any";
}

Value ReadFile(const std::string& path, const std::string& type, const PictureFlags& picture) {
  const Bytes file = ReadBytes(path);
  try {
    if (media::LooksLikePicture(file.view())) return ReadPicture(file.view(), picture);
    if (media::LooksLikeWav(file.view())) {
      const media::Sound sound = media::DecodeWav(file.view());
      return Value::Tensor(MRT_FLOAT32, {sound.channels, sound.frames}, sound.samples);
    }
    if (ExtensionOf(path) == ".json" || Json::accept(file.view()))
      return ParseJson(file.view(), IsTensor(type));
    return Value::From(mrt_value_load, OpenSource(path).get());
  } catch (const Error& error) {
    Fail(error.code(), path == "-" ? "standard input" : path, ": ", error.what());
  }
}

std::vector<std::string> KeysOf(const Value& dict) {
  std::vector<std::string> keys;
  keys.reserve(dict.count());
  for (size_t i = 0; i < dict.count(); ++i)
    keys.push_back(dict.key(i).kind() == MRT_STRING ? dict.key(i).AsString() : Show(dict.key(i)));
  return keys;
}

// The named arrays of a .npz file also serve for a sequence, and a single one for a tensor.
Value Adapt(Value value, const std::string& type, const std::string& path) {
  const bool is_list = type == "List[Tensor]";
  if (value.kind() == MRT_TENSOR && is_list)
    return Value::From(mrt_value_new_list, Handles({value}).data(), 1);
  if (value.kind() != MRT_DICT) return value;
  if (is_list || type.starts_with("Tuple[")) {
    return Value::From(is_list ? mrt_value_new_list : mrt_value_new_tuple,
                       Handles(value.items()).data(), value.count());
  }
  if (!IsTensor(type)) return value;
  MRT_CHECK(value.count() == 1, path, " holds ", value.count(), " items (", Join(KeysOf(value)),
            ") where one tensor is needed. To give all arguments in one file, name them as the "
            "method's parameters, and use --inputs");
  return value.item(0);
}

// The parameter's type settles what the text means: `3` for a str is text, not a number.
Value ReadArgument(const std::string& text, const std::string& type, const PictureFlags& picture) {
  if (type == "str" || (type == "Optional[str]" && text != "None") || type == "Device")
    return Value::String(text);
  if (const std::optional<Value> literal = ParseLiteral(text, IsTensor(type))) return *literal;
  MRT_CHECK(
      !LooksLikeLiteral(text) || IsFile(text), text,
      " is neither a file nor a literal; write literals as JSON, such as [1, 2] or {\"a\": 1.5}");
  return Adapt(ReadFile(text, type, picture), type, text);
}

// Defaults fill the gaps between the arguments that are given.
std::vector<Value> InOrder(const std::map<size_t, Value>& given,
                           const std::vector<Value>& parameters) {
  std::vector<Value> arguments;
  for (const auto& [index, value] : given) {
    while (arguments.size() < index) {
      const Value& skipped = parameters[arguments.size()];
      MRT_CHECK(skipped.Find("default"), "the input ", skipped["name"].AsString(), " is missing");
      arguments.push_back(skipped["default"]);
    }
    arguments.push_back(value);
  }
  return arguments;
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
  bool takes_text = false;
  for (size_t i = 0; i < parameters.size(); ++i) takes_text |= IsText(TypeAt(parameters, i));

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

  std::map<size_t, Value> given;
  for (const auto& [index, word] : words)
    given.emplace(index, ReadArgument(word, TypeAt(parameters, index), flags.picture));
  return InOrder(given, parameters);
}

// NumPy has no plain numbers: it saves each as an array without dimensions.
Value AsNumberIfWanted(const Value& value, const std::string& type) {
  if (value.kind() != MRT_TENSOR || !value.sizes().empty()) return value;
  const auto is = [&](const char* name) {
    return type == name || type == Concat("Optional[", name, "]");
  };
  if (is("float")) return Value::From(mrt_value_new_float, value.Elements<double>(MRT_FLOAT64)[0]);
  if (is("int") && value.dtype() <= MRT_INT64)
    return Value::From(mrt_value_new_int, value.Elements<int64_t>(MRT_INT64)[0]);
  if (is("bool") && value.dtype() == MRT_BOOL8)
    return Value::From(mrt_value_new_bool, value.Elements<uint8_t>(MRT_BOOL8)[0] != 0);
  return value;
}

// Nothing unless each key is a parameter's name, or NumPy's name for its position, such as arr_0.
std::optional<std::vector<Value>> SpreadByName(const Value& dict,
                                               const std::vector<Value>& parameters) {
  const std::vector<std::string> keys = KeysOf(dict);
  const std::vector<std::string> names = NamesOf(parameters);
  std::map<size_t, Value> given;
  for (size_t i = 0; i < names.size(); ++i) {
    auto key = std::ranges::find(keys, names[i]);
    if (key == keys.end()) key = std::ranges::find(keys, Concat("arr_", i));
    if (key != keys.end())
      given.emplace(i, AsNumberIfWanted(dict.item(key - keys.begin()), TypeAt(parameters, i)));
  }
  if (given.empty() || given.size() != keys.size()) return std::nullopt;
  return InOrder(given, parameters);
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

std::vector<Value> ReadArguments(const std::string& path, const std::vector<Value>& parameters,
                                 const PictureFlags& picture) {
  const std::string first_type = TypeAt(parameters, 0);
  const Value all = ReadFile(path, first_type, picture);
  if (all.kind() == MRT_TUPLE) return all.items();
  if (all.kind() == MRT_DICT && first_type.find("Dict[") == std::string::npos) {
    if (auto arguments = SpreadByName(all, parameters)) return *std::move(arguments);
  }
  return {Adapt(all, first_type, path)};
}

std::vector<Value> ReadArguments(const Model& model, const CallFlags& flags) {
  const Value parameters =
      Value::From(mrt_model_describe_method, model.get(), flags.method.c_str())["parameters"];
  if (flags.bundled_input >= 0) return ReadBundled(model, flags);
  if (!flags.inputs_file.empty())
    return ReadArguments(flags.inputs_file, parameters.items(), flags.picture);
  return ReadWords(flags, parameters.items());
}

std::vector<Value> ReadOrFindArguments(const Model& model, CallFlags flags) {
  const bool named =
      !flags.inputs.empty() || !flags.inputs_file.empty() || flags.bundled_input >= 0;
  if (!named && flags.method == "forward" && HasMethod(model, "get_all_bundled_inputs"))
    flags.bundled_input = 0;
  return ReadArguments(model, flags);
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
