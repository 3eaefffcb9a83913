add_library(foamScope SHARED
    caseFacts.C caseSettings.C foamScope.C scopeHooks.C Session.C solverHooks.C subdomains.C
    cloudHooks.C treeCollectives.C triggerNames.C)
target_link_libraries(foamScope PRIVATE foamscope_monitor foamscope_tree_switch OpenFOAM::OpenFOAM)
# It registers itself when loaded, so it needs to export nothing.
foamscope_guest_library(foamScope exports.map)
install(DIRECTORY etc DESTINATION .)
