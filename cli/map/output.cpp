#include "cli/map/output.h"

#include "analysis/render/words.h"
#include "mapping/launchers/shell.h"
#include "mapping/renumber/control.h"

namespace foamscope::cli::map {

std::string case_words(const std::filesystem::path& case_path) {
    std::error_code ignored;
    return case_path.empty() || std::filesystem::equivalent(case_path, ".", ignored)
               ? ""
               : " -case " + mapping::shell_word(case_path.string());
}

std::string program_words(const OutputOptions& options, const Input& input,
                          const std::filesystem::path& case_path, Notes& notes) {
    std::string words;
    for (const auto& word : options.program) {
        words += (words.empty() ? "" : " ") + mapping::shell_word(word);
    }
    if (!words.empty()) {
        return words;
    }

    const auto solver =
        input.case_path.empty() ? "" : mapping::read_control(input.case_path).application;
    const format::Entries none;
    const auto& facts = input.run ? input.run->profile.run : none;
    const auto program = analysis::fact(facts, "program").value_or(solver);
    // The launcher would take a leading "-" for a flag of its own.
    if (program.empty() || program.starts_with('-') || program != analysis::printable(program)) {
        notes.emplace_back("Put your program and its arguments in place of PROGRAM.");
        return "PROGRAM";
    }
    if (program == solver || analysis::fact(facts, "monitor") == "function object" ||
        facts.contains("openfoam")) {
        return mapping::shell_word(program) + " -parallel" + case_words(case_path);
    }
    notes.emplace_back("A capture has neither the program's path nor its arguments: add them.");
    return mapping::shell_word(program);
}

}  // namespace foamscope::cli::map
