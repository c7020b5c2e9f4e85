// The parts of the runtime that a selective build may leave out, besides operators. The rest
// reaches them only through here, so the linker drops whatever the table does not name.
#pragma once

#include <span>

#include "cc/formats/front_ends.h"
#include "cc/runtime/attributes.h"
#include "cc/runtime/comparison.h"
#include "cc/runtime/diagnosis.h"
#include "cc/runtime/eager.h"
#include "cc/runtime/inspect.h"
#include "cc/runtime/needs.h"
#include "cc/runtime/objects.h"
#include "cc/runtime/session.h"
#include "cc/runtime/specializations.h"
#include "cc/runtime/steps.h"
#include "cc/runtime/value_files.h"
#include "cc/runtime/weight_list.h"

namespace mrt {

struct ConvertOptions;

struct Parts {
  std::span<const FrontEnd* const> front_ends;
  bool is_selection = false;

  // The compiler. Every format needs it but .mrt.
  decltype(BuildObjects)* build_objects = nullptr;
  decltype(AdjustAttributes)* adjust_attributes = nullptr;
  decltype(passes::FindState)* find_state = nullptr;
  decltype(Specializations::Optimize)* optimize = nullptr;
  decltype(AdviceOn)* advice_on = nullptr;
  decltype(WarnOfFaults)* warn_of_faults = nullptr;

  Value (*get_attribute)(Session&, std::string_view) = nullptr;
  void (*set_attribute)(Session&, std::string_view, const Value&) = nullptr;
  decltype(CallEagerly)* call_operator = nullptr;
  decltype(LoadValue)* load_value = nullptr;
  decltype(SaveValue)* save_value = nullptr;
  decltype(WriteFile)* write_file = nullptr;
  Value (*convert)(const Bytes&, const LoadOptions&, const ConvertOptions&,
                   const std::string& path) = nullptr;
  decltype(Inspect)* inspect = nullptr;
  decltype(NameLayers)* name_layers = nullptr;
  decltype(ListWeights)* list_weights = nullptr;
  decltype(DescribeStep)* describe_step = nullptr;
  decltype(CompareRuns)* compare_runs = nullptr;
  std::shared_ptr<const Session::Snapshot> (*save)(Session&) = nullptr;
  void (*restore)(Session&, const Session::Snapshot&) = nullptr;
};

// Defined by the parts_library that the program is linked with.
const Parts& LinkedParts();

// `attribute` is that of mrt_selection which would add the part.
template <typename Function>
Function& RequirePart(Function* Parts::* part, const char* attribute) {
  Function* const function = LinkedParts().*part;
  MRT_REQUIRE(function, kUnsupported, "this selective build of mrt lacks that feature. Set ",
              attribute, " = True in its mrt_selection, and build it again");
  return *function;
}

}  // namespace mrt
