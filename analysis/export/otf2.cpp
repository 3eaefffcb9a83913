#include "analysis/export/otf2.h"

#ifdef FOAMSCOPE_HAS_OTF2

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <deque>

#include "analysis/export/otf2_archive.h"

namespace foamscope::analysis {
namespace {

using otf2::Record;

// Traces are read for all ranks at once, but the library keeps megabytes and an open file for each
// rank that it is writing. So the records wait in a nameless file, and go to it rank by rank.
class Spool {
public:
    explicit Spool(std::filesystem::path directory) : directory_(std::move(directory)) {
        auto name = (directory_ / ".foamscope-XXXXXX").string();
        const int descriptor = mkstemp(name.data());
        check(descriptor >= 0);
        unlink(name.c_str());
        file_.reset(fdopen(descriptor, "w+"));
        check(file_ != nullptr);
    }

    void add(std::uint32_t rank, const std::vector<Record>& records) {
        parts_[rank].push_back({ftello(file_.get()), records.size()});
        check(std::fwrite(records.data(), sizeof(Record), records.size(), file_.get()) ==
              records.size());
    }

    /// The rank's next part, or nothing. No add() may follow.
    std::vector<Record> take(std::uint32_t rank) {
        auto& parts = parts_[rank];
        if (parts.empty()) {
            return {};
        }
        std::vector<Record> records(parts.front().records);
        check(fseeko(file_.get(), parts.front().offset, SEEK_SET) == 0 &&
              std::fread(records.data(), sizeof(Record), records.size(), file_.get()) ==
                  records.size());
        parts.pop_front();
        return records;
    }

private:
    struct Part {
        off_t offset = 0;
        std::size_t records = 0;
    };

    void check(bool has_worked) const {
        if (!has_worked) {
            cannot_write(directory_, errno);
        }
    }

    std::filesystem::path directory_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
    std::map<std::uint32_t, std::deque<Part>> parts_;
};

}  // namespace

void reserve_otf2(const std::filesystem::path& directory, NewFiles& files) {
    for (const std::string ending : {".otf2", ".def", ""}) {
        files.claim(directory / (otf2::archive_name + ending));
    }
}

void write_otf2(Profile& profile, const std::filesystem::path& directory,
                const Progress& progress) {
    Spool spool(directory);
    otf2::Translator translator(profile);
    export_episodes(profile, progress, [&](const ExportedEpisode& part) {
        translator.begin(part);
        for (const auto* lane : part.lanes) {
            spool.add(lane->rank, translator.records_of(*lane));
        }
    });

    const auto& ranks = translator.definitions().records;
    otf2::Archive archive(directory, profile, translator.definitions());
    double ranks_done = 0;
    for (const auto& rank : ranks) {
        archive.add_rank(rank.first, [&] { return spool.take(rank.first); });
        if (progress) {
            progress("Writing OTF2", ++ranks_done / static_cast<double>(ranks.size()));
        }
    }
    archive.finish();
}

}  // namespace foamscope::analysis

#else

namespace foamscope::analysis {

constexpr const char* left_out =
    "this foamscope was built without the OTF2 library, version 3; install it "
    "(Debian: libopen-trace-format2-dev) and build again, or use --perfetto";

void reserve_otf2(const std::filesystem::path& directory, NewFiles&) {
    cannot_write(directory, left_out);
}

void write_otf2(Profile&, const std::filesystem::path& directory, const Progress&) {
    cannot_write(directory, left_out);
}

}  // namespace foamscope::analysis

#endif
