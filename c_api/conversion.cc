#include "c_api/handles.h"
#include "cc/convert/convert.h"
#include "cc/runtime/parts.h"

struct mrt_conversion : mrt::c_api::Tagged<'c'> {
  static constexpr const char* kName = "mrt_conversion";
  mrt::ConvertOptions options;
};

namespace mrt::c_api {

extern "C" {

mrt_status mrt_conversion_new(mrt_model_format format, mrt_conversion** conversion) {
  return Create(conversion, [&] {
    MRT_CHECK(format >= MRT_MODEL_FORMAT_MRT && format <= MRT_MODEL_FORMAT_MGE,
              "there is no model format number ", int{format});
    return new mrt_conversion{{}, {.format = static_cast<ModelFormat>(format)}};
  });
}

void mrt_conversion_release(mrt_conversion* conversion) { Release(conversion); }

mrt_status mrt_conversion_set_keep(mrt_conversion* conversion, mrt_detail detail, bool keep) {
  return Guard([&] {
    MRT_CHECK(detail >= MRT_DETAIL_SOURCE_LOCATIONS && detail <= MRT_DETAIL_WEIGHT_NAMES,
              "there is no detail number ", int{detail});
    uint32_t& stripped = Open(conversion).options.stripped;
    stripped = keep ? stripped & ~(1U << detail) : stripped | 1U << detail;
  });
}

mrt_status mrt_conversion_set_prefer_size(mrt_conversion* conversion, bool prefer) {
  return Guard([&] { Open(conversion).options.prefer_size = prefer; });
}

mrt_status mrt_conversion_set_weights(mrt_conversion* conversion, mrt_weights weights) {
  return Guard([&] {
    MRT_CHECK(weights >= MRT_WEIGHTS_UNCHANGED && weights <= MRT_WEIGHTS_INT4,
              "there is no kind of weights number ", int{weights});
    Open(conversion).options.weights = static_cast<WeightKind>(weights);
  });
}

mrt_status mrt_conversion_add_kept_layers(mrt_conversion* conversion, const char* pattern) {
  return Guard([&] { Open(conversion).options.kept_layers.emplace_back(Need(pattern)); });
}

mrt_status mrt_conversion_set_metadata(mrt_conversion* conversion, const char* key,
                                       const char* value) {
  return Guard([&] {
    Open(conversion).options.metadata.insert_or_assign(Need(key), std::string(Need(value)));
  });
}

mrt_status mrt_conversion_set_example_inputs(mrt_conversion* conversion,
                                             mrt_value* const* arguments, size_t count) {
  return Guard([&] { Open(conversion).options.example_inputs = ValuesOf(arguments, count); });
}

mrt_status mrt_conversion_add_output_alias(mrt_conversion* conversion, const char* alias,
                                           const char* output) {
  return Guard(
      [&] { Open(conversion).options.output_aliases.emplace_back(Need(alias), Need(output)); });
}

mrt_status mrt_conversion_set_progress(mrt_conversion* conversion, mrt_progress_callback progress,
                                       mrt_release_callback release, void* user_data) {
  return Guard([&] {
    const std::shared_ptr<void> loan = Borrow(release, user_data);
    Open(conversion).options.progress = [progress, loan](const char* stage, int64_t done,
                                                         int64_t total) {
      if (progress)
        CallUser("the progress callback", [&] { return progress(loan.get(), stage, done, total); });
    };
  });
}

mrt_status mrt_convert(const mrt_source* source, const mrt_options* options,
                       const mrt_conversion* conversion, const char* path, mrt_value** report) {
  mrt_value* unwanted = nullptr;
  const mrt_status status = CreateValue(report ? report : &unwanted, [&] {
    auto& convert = RequirePart(&Parts::convert, "convert");
    Value written;
    WithOptions(options, [&](const mrt_options& chosen) {
      written = convert(Open(source).bytes, chosen.load,
                        conversion ? Open(conversion).options : ConvertOptions(), Need(path));
    });
    return written;
  });
  mrt_value_release(unwanted);
  return status;
}

}  // extern "C"
}  // namespace mrt::c_api
