#include "tune/launcher.h"

#include <wordexp.h>

#include <algorithm>
#include <charconv>

namespace foamscope::tune {

Words split_command(const std::string& command) {
    wordexp_t split{};
    if (wordexp(command.c_str(), &split, WRDE_NOCMD) != 0) {
        throw std::runtime_error("\"" + command +
                                 "\" is not one plain command; put anything more in a script");
    }
    Words words(split.we_wordv, split.we_wordv + split.we_wordc);
    wordfree(&split);
    for (auto& word : words) {
        std::error_code ignored;
        const bool is_searched_for = &word == words.data() && word.find('/') == std::string::npos;
        if (!is_searched_for && std::filesystem::is_regular_file(word, ignored)) {
            word = std::filesystem::absolute(word).lexically_normal();
        }
    }
    return words;
}

std::optional<std::uint32_t> ranks_in(const Words& launcher) {
    for (std::size_t index = 1; index < launcher.size(); ++index) {
        for (const std::string_view flag : {"--ntasks=", "--ntasks", "--np", "-np", "-n"}) {
            std::string_view text = launcher[index];
            if (!text.starts_with(flag)) {
                continue;
            }
            text.remove_prefix(flag.size());
            if (text.empty() && index + 1 < launcher.size()) {
                text = launcher[index + 1];
            }
            std::uint32_t ranks = 0;
            const auto [end, error] = std::from_chars(text.begin(), text.end(), ranks);
            if (error == std::errc() && end == text.end() && ranks > 0) {
                return ranks;
            }
        }
    }
    return std::nullopt;
}

Words Launch::command(const Words& program, const Words& flags, const Words& wrapper) const {
    auto words = launcher;
    words.insert(words.begin() + (words.empty() ? 0 : 1), flags.begin(), flags.end());
    words.insert(words.end(), wrapper.begin(), wrapper.end());
    words.insert(words.end(), program.begin(), program.end());
    if (ranks > 1) {
        words.emplace_back("-parallel");
    }
    return words;
}

Launch launch_of(Words launcher, Words solver, std::uint32_t ranks) {
    if (launcher.empty() && ranks > 1) {
        launcher = {"mpirun"};
    }
    if (!launcher.empty() && !ranks_in(launcher)) {
        launcher.insert(launcher.begin() + 1, {"-n", std::to_string(ranks)});
    }
    std::erase(solver, "-parallel");
    return {std::move(launcher), std::move(solver), ranks};
}

std::vector<Words> bindings_of(const Launch& launch, const std::string& mpi) {
    const auto places = [](const std::string& word) {
        return word.starts_with('-') &&
               std::ranges::any_of(Words{"bind", "map-by", "rankfile", "-rf", "distribution"},
                                   [&](const auto& part) { return word.find(part) != word.npos; });
    };
    if (launch.ranks == 1 || std::ranges::any_of(launch.launcher, places)) {
        return {};
    }
    const std::string name = std::filesystem::path(launch.launcher.front()).filename();
    if (name == "srun") {
        return {{"--cpu-bind=cores", "--distribution=block:block"},
                {"--cpu-bind=cores", "--distribution=block:cyclic"}};
    }
    if (!name.starts_with("mpirun") && !name.starts_with("mpiexec")) {
        return {};
    }
    if (mpi.starts_with("Open MPI")) {
        return {{"--map-by", "core", "--bind-to", "core"},
                {"--map-by", "numa", "--bind-to", "core"},
                {"--bind-to", "none"}};
    }
    return {{"-bind-to", "core"}, {"-map-by", "numa", "-bind-to", "core"}};
}

}  // namespace foamscope::tune
