# Read by cpack for each kind of package. A .deb depends on the system's libraries, and the archive
# carries its own.
if(CPACK_GENERATOR STREQUAL "TGZ")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${build};portbench;bundle;/")
endif()
