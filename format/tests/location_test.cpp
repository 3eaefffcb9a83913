#include "format/location.h"

#include <gtest/gtest.h>

#include "format/block.h"
#include "format/tests/support.h"

namespace foamscope::format {
namespace {

using testing::TemporaryDirectory;
using testing::write_file;

std::string block_of_run(std::uint64_t run_id) {
    return encode_block({BlockKind::facts, {run_id, 0, 1}, ""});
}

TEST(Location, ARerunGetsANewDirectory) {
    const TemporaryDirectory scratch;
    const auto parent = scratch.path() / captures_folder;
    EXPECT_EQ(create_capture_directory(parent, "0.5"), parent / "0.5");
    write_file(parent / "0.5_1", "a file in the way");
    EXPECT_EQ(create_capture_directory(parent, "0.5"), parent / "0.5_2");
}

TEST(Location, ACaseMeansTheRunThatStartedLastWhateverItsNameOrFileTime) {
    const TemporaryDirectory scratch;
    const auto parent = scratch.path() / captures_folder;
    write_file(parent / "10/a.fscope", block_of_run(300));
    write_file(parent / "10/B.FSCOPE", block_of_run(300));
    write_file(parent / "10/._a.fscope", "attributes");
    write_file(parent / "0/a.fscope", block_of_run(100));
    write_file(parent / "200/a.fscope", block_of_run(200));
    write_file(scratch.path() / "case.foam", "");
    for (const auto& path : {scratch.path(), scratch.path() / "case.foam", parent.parent_path(),
                             parent, parent / "10"}) {
        const auto capture = find_capture(path);
        EXPECT_EQ(capture.files, std::vector({parent / "10/B.FSCOPE", parent / "10/a.fscope"}));
        EXPECT_EQ(capture.run_id, 300U);
    }
    EXPECT_EQ(find_capture(parent / "0/a.fscope").run_id, 100U);
}

TEST(Location, AnOlderRunDoesNotStandInForAnUnreadableNewOne) {
    const TemporaryDirectory scratch;
    write_file(scratch.path() / "0/a.fscope", block_of_run(100));
    write_file(scratch.path() / "0_1/a.fscope", "");
    EXPECT_EQ(find_capture(scratch.path()).path, scratch.path() / "0_1");
}

TEST(Location, RefusesWhatHoldsNoCapture) {
    const TemporaryDirectory scratch;
    EXPECT_THROW(find_capture(scratch.path()), CaptureError);
    EXPECT_THROW(find_capture(scratch.path() / "absent"), CaptureError);
    EXPECT_THROW(find_capture("/dev/zero"), CaptureError);
}

}  // namespace
}  // namespace foamscope::format
