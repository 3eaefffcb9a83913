<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" allowed_cpuset="0x00000007">
    <object type="Package">
      <object type="MemCache"><object type="NUMANode"/></object>
      <object type="L3Cache" cache_type="0">
        <object type="Core"><object type="PU" os_index="0"/><object type="PU" os_index="2"/></object>
        <object type="Core"><object type="PU" os_index="1"/><object type="PU" os_index="3"/></object>
      </object>
    </object>
  </object>
</topology>
