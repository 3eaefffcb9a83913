// What is worth changing in a run.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::analysis {

enum class Role : std::uint8_t { engineer, developer, hpc };
enum class Severity : std::uint8_t { low, medium, high };

std::string_view name_of(Role role);
std::string_view name_of(Severity severity);

/// Text to paste, and where: "system/fvSolution", "command line", "launcher".
struct Change {
    std::string where;
    std::string text;  ///< May have several lines. Empty if no change is known.
};

struct Finding {
    std::string id;
    Severity severity = Severity::low;
    std::vector<Role> roles;
    /// `title` and `action` are one short sentence each, in words that need no computing
    /// background.
    std::string title;
    std::string action;
    std::string evidence;
    std::string advice;  ///< In full, for experts, with the entry or flag in it.
    Change change;
    /// An estimate of the wall time to be saved. Where the remedy is to use fewer cores, it is the
    /// core time to be saved, divided by the cores that the run had.
    double gain_s = 0;
    std::string basis;                           ///< How that was estimated.
    std::vector<std::uint32_t> ranks;            ///< Those at fault, if it is not all.
    std::map<std::string, std::string> details;  ///< For scripts: "cause", "trend", "field".
};

/// A usual remedy that would not help this run.
struct RuledOut {
    std::string id;
    std::vector<Role> roles;
    std::string reason;
};

struct Findings {
    std::vector<Finding> found;  ///< Largest gain first.
    std::vector<RuledOut> ruled_out;
    /// One plain sentence; for a healthy run it has the words "nothing worth changing".
    std::string verdict;
    /// What all findings together could save, but for tentative ones. Where gains overlap, it is
    /// less than their sum.
    double gain_s = 0;
};

struct Calibration;
struct Diagnosis;

/// Applies every rule; `memory-bandwidth` only with a machine file. It reads all of `diagnosis` but
/// its findings.
Findings find_all(const Diagnosis& diagnosis, const Calibration* machine = nullptr);

}  // namespace foamscope::analysis
