#include "format/scanner.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <sstream>

#include "format/bytes.h"

namespace foamscope::format {
namespace {

struct Scanned {
    std::vector<Block> blocks;
    Damage damage;
};

Scanned scan(const std::string& bytes) {
    std::istringstream in(bytes);
    Scanned scanned;
    scanned.damage =
        scan_blocks(in, [&](const Block& block) { scanned.blocks.push_back(block); }).damage;
    return scanned;
}

struct File {
    std::vector<Block> blocks;
    std::vector<std::size_t> starts{0};
    std::string bytes;

    explicit File(const std::vector<std::string>& contents) {
        for (const auto& content : contents) {
            const auto rank = static_cast<std::uint32_t>(blocks.size());
            blocks.push_back({BlockKind::records, {42, rank, 1000}, content});
            bytes += encode_block(blocks.back());
            starts.push_back(bytes.size());
        }
    }

    [[nodiscard]] std::vector<Block> blocks_outside(std::size_t from, std::size_t to) const {
        std::vector<Block> outside;
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            if (starts[index + 1] <= from || starts[index] >= to) {
                outside.push_back(blocks[index]);
            }
        }
        return outside;
    }

    [[nodiscard]] std::size_t any_offset() const {
        return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bytes.size()));
    }
};

File any_file() { return File(*rc::gen::nonEmpty<std::vector<std::string>>()); }

RC_GTEST_PROP(Scanner, GivesEachBlockOfAGrowingFileOnce, (bool is_torn)) {
    const auto file = any_file();
    const auto torn = is_torn ? encode_block({BlockKind::facts, {}, "lost"}).substr(0, 45) : "";
    const auto bytes = torn + file.bytes;
    std::vector<Block> blocks;
    std::uint64_t damaged = 0;
    std::uint64_t end = 0;
    for (std::size_t size = 0; size < bytes.size();) {
        size += 1 + file.any_offset() / 4;
        std::istringstream in(bytes.substr(0, size));
        const auto result =
            scan_new_blocks(in, end, [&](const Block& block) { blocks.push_back(block); });
        damaged += result.damage.bytes;
    }
    RC_ASSERT(blocks == file.blocks);
    RC_ASSERT(damaged == torn.size());
    RC_ASSERT(end == bytes.size());
}

RC_GTEST_PROP(Scanner, ReadsAnIntactFileWhole, ()) {
    const auto file = any_file();
    const auto scanned = scan(file.bytes);
    RC_ASSERT(scanned.blocks == file.blocks);
    RC_ASSERT(scanned.damage.bytes == 0U);
}

RC_GTEST_PROP(Scanner, YieldsAllBlocksBeforeACut, ()) {
    const auto file = any_file();
    const auto size = file.any_offset();
    const auto scanned = scan(file.bytes.substr(0, size));
    RC_ASSERT(scanned.blocks == file.blocks_outside(size, file.bytes.size()));
    RC_ASSERT(scanned.damage.bytes == size - file.starts[scanned.blocks.size()]);
}

RC_GTEST_PROP(Scanner, LosesOnlyTheBlockWithAFlippedBit, ()) {
    auto file = any_file();
    const auto at = file.any_offset();
    file.bytes[at] = static_cast<char>(file.bytes[at] ^ (1 << *rc::gen::inRange(0, 8)));
    const auto scanned = scan(file.bytes);
    RC_ASSERT(scanned.blocks == file.blocks_outside(at, at + 1));
    RC_ASSERT(scanned.damage.places == 1U);
}

// What a full disk leaves: one rank's block is torn, and later ones follow it.
RC_GTEST_PROP(Scanner, FindsBlocksInsideTheLengthThatATornOneClaims, ()) {
    const File torn({*rc::gen::container<std::string>(2000, rc::gen::arbitrary<char>())});
    const auto kept = *rc::gen::inRange<std::size_t>(1, torn.bytes.size() - 8);
    const auto file = any_file();
    const auto scanned = scan(torn.bytes.substr(0, kept) + file.bytes);
    RC_ASSERT(scanned.blocks == file.blocks);
    RC_ASSERT(scanned.damage.bytes == kept);
}

TEST(Scanner, FindsABlockAfterAnyLengthOfRubbish) {
    const File file({"content"});
    for (std::size_t size = 0; size < 200'000; size += 1 + size / 50) {
        ASSERT_EQ(scan(std::string(size, '\211') + file.bytes).blocks, file.blocks) << size;
    }
}

TEST(Scanner, RefusesHugeLengths) {
    const File file({"content"});
    const auto stored = file.bytes.substr(header_size);
    for (const auto size : {&BlockHeader::stored_size, &BlockHeader::content_size}) {
        auto header = decode_header(file.bytes).value();
        header.*size = 0xFFFFFFFF;
        const auto scanned = scan(encode_header(header) + stored + file.bytes);
        EXPECT_EQ(scanned.blocks, file.blocks);
        EXPECT_EQ(scanned.damage.first_cause, "a block's header is out of range");
    }
}

TEST(Scanner, NamesANewerVersion) {
    BlockHeader header;
    header.version = current_version + 1;
    EXPECT_THROW(scan(encode_header(header)), NewerFormat);
}

struct Skim {
    std::vector<Block> visited;
    std::vector<Skimmed> skimmed;
    Damage damage;
    std::istringstream in;

    explicit Skim(const std::string& bytes) : in(bytes) {
        damage = scan_blocks(
                     in, [&](const Block& block) { visited.push_back(block); },
                     [&](const Skimmed& block) { skimmed.push_back(block); })
                     .damage;
    }
};

// Its label is at most as long as encode_label() can make one.
Block any_events_block() {
    return {BlockKind::events,
            {42, 3, 1000},
            *rc::gen::container<std::string>(300, rc::gen::arbitrary<char>()),
            (*rc::gen::arbitrary<std::string>()).substr(0, 30)};
}

RC_GTEST_PROP(Skimming, GivesTheLabelAndThePlaceOfEachEventsBlock, ()) {
    const auto file = any_file();
    const std::vector blocks{any_events_block(), any_events_block(), any_events_block()};
    Skim skim(encode_block(blocks[0]) + encode_block(blocks[1]) + file.bytes +
              encode_block(blocks[2]));
    RC_ASSERT(skim.visited == file.blocks);
    RC_ASSERT(skim.damage.bytes == 0U);
    RC_ASSERT(skim.skimmed.size() == blocks.size());
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        RC_ASSERT(skim.skimmed[index].label == blocks[index].label);
        RC_ASSERT(skim.skimmed[index].origin == blocks[index].origin);
        RC_ASSERT(read_block_at(skim.in, skim.skimmed[index].offset) == blocks[index]);
    }
}

RC_GTEST_PROP(Skimming, FindsATornBlockAndWhatFollowsIt, (bool is_last)) {
    const auto whole = encode_block(any_events_block());
    const auto kept =
        *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(1, whole.size() - 8));
    const auto file = is_last ? File({}) : any_file();
    // A header just where the torn block claims to end makes it look whole.
    RC_PRE(std::count(file.starts.begin(), file.starts.end(), whole.size() - kept) == 0);
    const Skim skim(whole.substr(0, kept) + file.bytes);
    RC_ASSERT(skim.skimmed.empty());
    RC_ASSERT(skim.visited == file.blocks);
    RC_ASSERT(skim.damage.bytes == kept);
}

RC_GTEST_PROP(Skimming, LeavesDamageInsideABlockToWhoeverReadsIt, ()) {
    auto bytes = encode_block(any_events_block());
    const auto at = *rc::gen::inRange(header_size, bytes.size());
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << *rc::gen::inRange(0, 8)));
    const auto file = any_file();
    Skim skim(bytes + file.bytes);
    RC_ASSERT(skim.visited == file.blocks);
    RC_ASSERT(skim.skimmed.size() == 1U);
    RC_ASSERT_THROWS_AS(read_block_at(skim.in, 0), Malformed);
    RC_ASSERT_THROWS_AS(read_block_at(skim.in, bytes.size() + file.bytes.size() + at), Malformed);
}

TEST(Skimming, CountsABlockWhoseLabelIsRefusedAsDamage) {
    const auto events = encode_block({BlockKind::events, {42, 0, 1000}, "content", "label"});
    const File file({"content"});
    std::istringstream in(events + file.bytes);
    const auto [blocks, damage] = scan_blocks(
        in, [](const Block&) {}, [](const Skimmed&) { throw Malformed("a bad label"); });
    EXPECT_EQ(blocks, 1U);
    EXPECT_EQ(damage.bytes, events.size());
    EXPECT_EQ(damage.first_cause, "a bad label");
}

// Counts the bytes that are read from it.
class MeteredBuffer : public std::stringbuf {
public:
    using std::stringbuf::stringbuf;
    std::streamsize bytes_read = 0;

protected:
    std::streamsize xsgetn(char* out, std::streamsize size) override {
        bytes_read += size;
        return std::stringbuf::xsgetn(out, size);
    }
};

TEST(Skimming, ReadsLittleOfTheEvents) {
    BlockHeader header{.kind = BlockKind::events, .origin = {}, .stored_size = 100'000};
    const auto events = encode_header(header) + std::string(header.stored_size, 'x');
    MeteredBuffer buffer(events + events + File({"content"}).bytes);
    std::istream in(&buffer);
    EXPECT_EQ(scan_blocks(
                  in, [](const Block&) {}, [](const Skimmed&) {})
                  .blocks,
              3U);
    EXPECT_LT(buffer.bytes_read, 1000);
}

TEST(Scanner, DoesLinearWorkOnAFileOfFalseHeaders) {
    BlockHeader header;
    header.stored_size = 500'000;
    std::string bytes;
    while (bytes.size() < 1'000'000) {
        bytes += encode_header(header);
    }
    MeteredBuffer buffer(bytes);
    std::istream in(&buffer);
    EXPECT_EQ(scan_blocks(in, [](const Block&) {}).damage.bytes, bytes.size());
    EXPECT_LT(buffer.bytes_read, 40'000'000);
}

}  // namespace
}  // namespace foamscope::format
