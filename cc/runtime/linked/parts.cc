// Compiled once for each selection, with the defines that parts_library gives it.
#include "cc/runtime/parts.h"
#include "cc/convert/convert.h"

namespace mrt {
namespace {

constexpr const FrontEnd* kFrontEnds[] = {MRT_FRONT_ENDS};

constexpr Parts kParts = {
    .front_ends = kFrontEnds,
    .is_selection = MRT_IS_SELECTION,
#if MRT_WITH_PASSES
    .build_objects = BuildObjects,
    .adjust_attributes = AdjustAttributes,
    .find_state = passes::FindState,
    .optimize = Specializations::Optimize,
    .advice_on = AdviceOn,
    .warn_of_faults = WarnOfFaults,
#endif
#if MRT_WITH_ATTRIBUTES
    .get_attribute = [](Session& session,
                        std::string_view name) { return session.GetAttribute(name); },
    .set_attribute = [](Session& session, std::string_view name,
                        const Value& value) { session.SetAttribute(name, value); },
#endif
#if MRT_WITH_OPERATOR_CALLS
    .call_operator = CallEagerly,
#endif
#if MRT_WITH_VALUE_FILES
    .load_value = LoadValue,
    .save_value = SaveValue,
    .write_file = WriteFile,
#endif
#if MRT_WITH_CONVERT
    .convert = Convert,
#endif
#if MRT_WITH_INSPECT
    .inspect = Inspect,
    .name_layers = NameLayers,
    .list_weights = ListWeights,
    .describe_step = DescribeStep,
    .compare_runs = CompareRuns,
#endif
#if MRT_WITH_SNAPSHOTS
    .save = [](Session& session) { return session.Save(); },
    .restore = [](Session& session,
                  const Session::Snapshot& snapshot) { session.Restore(snapshot); },
#endif
};

}  // namespace

const Parts& LinkedParts() { return kParts; }

}  // namespace mrt
