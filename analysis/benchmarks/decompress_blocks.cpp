// decompress_blocks CAPTURE: the least that any report has to do. It checks and decompresses each
// block but the traces, and looks at nothing in them.
#include <fstream>
#include <iostream>

#include "format/location.h"
#include "format/scanner.h"

int main(int argc, char** argv) try {
    using namespace foamscope::format;
    if (argc != 2) {
        throw std::invalid_argument("usage: decompress_blocks CAPTURE");
    }
    std::uint64_t bytes = 0;
    for (const auto& file : find_capture(argv[1]).files) {
        std::ifstream in(file, std::ios::binary);
        scan_blocks(
            in, [&](const Block& block) { bytes += block.content.size(); }, [](const Skimmed&) {});
    }
    std::cout << bytes << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
