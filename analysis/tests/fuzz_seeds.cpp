// fuzz_seeds CORPUS CAPTURE...: writes each capture file, and small generated ones with traces, in
// both of the fuzzer's forms.
#include <iostream>
#include <sstream>
#include <vector>

#include "analysis/tests/fuzz_input.h"
#include "analysis/tests/generator/generator.h"
#include "format/scanner.h"
#include "format/tests/support.h"

namespace {

using namespace foamscope;
namespace fs = std::filesystem;

void write_seeds(const std::vector<fs::path>& files, const std::string& stem) {
    std::stringstream whole;
    for (const auto& file : files) {
        whole << std::ifstream(file, std::ios::binary).rdbuf();
    }
    std::string bare;
    format::scan_blocks(whole, [&](const format::Block& block) {
        const auto begin = bare.size();
        fuzz::put_bare(bare, block);
        testing::write_file(stem + "-at-" + std::to_string(begin), bare.substr(begin));
    });
    testing::write_file(stem + "-bare", bare);
    testing::write_file(stem + "-file", whole.str());
}

void write_generated(std::uint32_t ranks_per_host, const std::string& stem) {
    generator::Options options;
    options.ranks = fuzz::ranks;
    options.ranks_per_host = ranks_per_host;
    options.steps = 2;
    options.iterations = 1;
    options.imbalance = 0.5;
    const testing::TemporaryDirectory directory;
    generator::generate_capture(options, directory.path());
    write_seeds({fs::directory_iterator(directory.path()), fs::directory_iterator()}, stem);
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 2) {
        throw std::invalid_argument("usage: fuzz_seeds CORPUS CAPTURE...");
    }
    const auto stem = std::string(argv[1]) + "/seed-";
    for (int index = 2; index < argc; ++index) {
        write_seeds({argv[index]}, stem + std::to_string(index));
    }
    write_generated(2, stem + "one-host");
    write_generated(1, stem + "two-hosts");
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
