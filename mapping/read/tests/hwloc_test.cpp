#include <hwloc.h>

#include "mapping/read/tests/support.h"

namespace foamscope::mapping {
namespace {

class RealTopology {
public:
    /// From XML, a synthetic description or, with neither, this host.
    RealTopology(const std::string& source, Disallowed disallowed) {
        hwloc_topology_init(&topology_);
        hwloc_topology_set_flags(
            topology_, disallowed == Disallowed::keep ? HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED : 0);
        if (source.starts_with('<')) {
            EXPECT_EQ(hwloc_topology_set_xmlbuffer(topology_, source.c_str(),
                                                   static_cast<int>(source.size() + 1)),
                      0);
        } else if (!source.empty()) {
            EXPECT_EQ(hwloc_topology_set_synthetic(topology_, source.c_str()), 0) << source;
        }
        EXPECT_EQ(hwloc_topology_load(topology_), 0) << source;
    }
    ~RealTopology() { hwloc_topology_destroy(topology_); }
    RealTopology(const RealTopology&) = delete;
    RealTopology& operator=(const RealTopology&) = delete;

    void allow_some(Dice& dice) {
        auto* allowed = hwloc_bitmap_alloc();
        const auto count = static_cast<unsigned>(hwloc_get_nbobjs_by_type(topology_, HWLOC_OBJ_PU));
        for (auto left = dice.roll(1, count); left > 0; --left) {
            hwloc_bitmap_set(allowed, dice.roll(0, count - 1));
        }
        EXPECT_EQ(hwloc_topology_allow(topology_, allowed, nullptr, HWLOC_ALLOW_FLAG_CUSTOM), 0);
        hwloc_bitmap_free(allowed);
    }

    [[nodiscard]] std::string xml(unsigned long flags = 0) const {
        char* buffer = nullptr;
        int size = 0;
        hwloc_topology_export_xmlbuffer(topology_, &buffer, &size, flags);
        std::string text = buffer;
        hwloc_free_xmlbuffer(topology_, buffer);
        return text;
    }

    /// In the form of described().
    [[nodiscard]] std::vector<Numbers> cores() const {
        const auto depth = hwloc_get_type_or_below_depth(topology_, HWLOC_OBJ_CORE);
        std::vector<Numbers> all;
        std::array<std::map<const void*, std::size_t>, 3> parts;
        for (auto* core = hwloc_get_obj_by_depth(topology_, depth, 0); core != nullptr;
             core = core->next_cousin) {
            if (hwloc_bitmap_iszero(core->cpuset) != 0) {
                continue;
            }
            auto& row = all.emplace_back(Numbers{core->logical_index});
            const auto holders = parts_of(core);
            for (std::size_t part = 0; part < parts.size(); ++part) {
                row.push_back(static_cast<std::uint32_t>(
                    parts[part].try_emplace(holders[part], parts[part].size()).first->second));
            }
            for (int cpu = -1; (cpu = hwloc_bitmap_next(core->cpuset, cpu)) >= 0;) {
                row.push_back(static_cast<std::uint32_t>(cpu));
            }
        }
        return all;
    }

private:
    [[nodiscard]] std::array<const void*, 3> parts_of(hwloc_obj_t core) const {
        hwloc_obj_t cache = nullptr;
        for (const auto type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
            auto* found = hwloc_get_ancestor_obj_by_type(topology_, type, core);
            cache = found != nullptr ? found : cache;
        }
        const auto node = static_cast<unsigned>(hwloc_bitmap_first(core->nodeset));
        return {hwloc_get_ancestor_obj_by_type(topology_, HWLOC_OBJ_PACKAGE, core),
                hwloc_get_numanode_obj_by_os_index(topology_, node), cache};
    }

    hwloc_topology_t topology_ = nullptr;
};

// For each core: its index, socket, NUMA node, cache and CPUs.
std::vector<Numbers> described(const std::vector<Core>& cores) {
    std::vector<Numbers> all;
    for (const auto& core : cores) {
        auto& row = all.emplace_back(Numbers{core.index, core.socket, core.memory, core.cache});
        row.insert(row.end(), core.cpus.begin(), core.cpus.end());
    }
    return all;
}

std::string some_description(Dice& dice) {
    Names types{"pack", "numa", "l3"};
    dice.shuffle(types);
    types.insert(types.end(), {"l2", "core"});
    std::string description;
    for (const auto& type : types) {
        description +=
            dice.roll(0, 3) > 0 ? type + ":" + std::to_string(dice.roll(1, 2)) + " " : "";
    }
    // Linux numbers the second thread of each core after the first of all.
    const bool interleaves = description.find("core") != std::string::npos && dice.coin();
    return description + "pu:2" + (interleaves ? "(indexes=core)" : "");
}

RC_GTEST_PROP(HwlocXml, CoresAreThoseThatHwlocFinds, (std::uint32_t seed)) {
    Dice dice(seed);
    RealTopology topology(some_description(dice), Disallowed::keep);
    const auto whole = topology.cores();
    RC_ASSERT(described(parse_hwloc_xml(topology.xml(HWLOC_TOPOLOGY_EXPORT_XML_FLAG_V1), "v1")) ==
              whole);
    topology.allow_some(dice);
    const auto xml = topology.xml();
    RC_ASSERT(described(parse_hwloc_xml(xml, "v2", Disallowed::keep)) == whole);
    RC_ASSERT(described(read_saved(resaved("\n" + xml, dice), read_hwloc_xml)) ==
              RealTopology(xml, Disallowed::drop).cores());
}

TEST(HwlocXml, ThisHostHasTheCoresThatHwlocFinds) {
    const auto cores = parse_hwloc_xml(RealTopology("", Disallowed::keep).xml(), "this host");
    const auto expected = RealTopology("", Disallowed::drop).cores();
    ASSERT_EQ(cores.size(), expected.size());
    for (std::size_t core = 0; core < cores.size(); ++core) {
        EXPECT_EQ(cores[core].index, expected[core][0]);
        EXPECT_EQ(cores[core].cpus, Numbers(expected[core].begin() + 4, expected[core].end()));
    }
}

TEST(HwlocXml, HybridCoresAndTieredMemoryInVersion3) {
    const auto cores = parse_hwloc_xml(R"(<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="3.0">
 <object type="Machine" allowed_cpuset="0x00000001,,0x0000000b" id="obj1">
  <object type="NUMANode" os_index="2"/>
  <object type="Package">
   <object type="L3Cache">
    <object type="MemCache"><object type="NUMANode" os_index="0"/></object>
    <object type="NUMANode" os_index="1"/>
    <object type="Core"><object type="PU" os_index="0"/><object type="PU" os_index="1"/></object>
    <object type="Group" subtype="Cluster"><object type="L2Cache">
     <object type="Core"><object type="PU" os_index="2"/></object>
     <object type="Core"><object type="PU" os_index="3"/></object>
    </object></object>
   </object>
   <object type="L2Cache"><object type="Core"><object type="PU" os_index="64"/></object></object>
  </object>
  <object type="Bridge"><object type="PCIDev"><info name="a" value="&amp;"/></object></object>
 </object>
 <cpukind cpuset="0x3"/>
</topology>)",
                                       "v3");
    EXPECT_EQ(described(cores),
              (std::vector<Numbers>{{0, 0, 0, 0, 0, 1}, {1, 0, 0, 0, 3}, {2, 0, 1, 1, 64}}));
}

TEST(HwlocXml, ErrorsNameTheLineAndTheCause) {
    const std::string pu = "<object type='PU' os_index='0'/>";
    std::string deep = "<topology>";
    for (int depth = 0; depth < 100000; ++depth) {
        deep += "<object>";
    }
    expect_errors(
        read_hwloc_xml,
        {{"", "input, line 1: not the XML that `lstopo --of xml` writes"},
         {"Machine (16GB total)\n", "line 1: not the XML"},
         {"\n<topology>\n" + pu, "line 3: not the XML"},
         {"<svg/>", "expected hwloc's <topology>, found 'svg'"},
         {"<topology/>", "input: the topology has no PU"},
         {"<topology>" + pu + "\n" + pu, "line 2: PU 0 comes twice"},
         {"<topology><object type='PU' os_index='-1'/>", "os_index from 0 to 65535, found '-1'"},
         {"<topology><object allowed_cpuset='0xg'>", "expected a set of CPUs"},
         {"<topology><object allowed_cpuset='0x2'>" + pu + "</object></topology>", "has no PU"},
         {"<!DOCTYPE t [<!ENTITY a 'b'>]><topology>&a;</topology>", "declares no entities"},
         {deep, "nested more than 64 deep"}});
}

}  // namespace
}  // namespace foamscope::mapping
