include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/portbench")
install(TARGETS portbench)
install(DIRECTORY configs schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/portbench")
install(DIRECTORY results DESTINATION "${CMAKE_INSTALL_DATADIR}/portbench" PATTERN "run-*" EXCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN "build*" EXCLUDE)

# The executable writes its own man page and completions, so a cross-compiled copy installs none.
set(written_by "manual" "completion bash" "completion zsh" "completion fish")
set(written_to "${CMAKE_INSTALL_MANDIR}/man1/portbench.1"
  "${CMAKE_INSTALL_DATADIR}/bash-completion/completions/portbench"
  "${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_portbench"
  "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/portbench.fish")
if(NOT CMAKE_CROSSCOMPILING)
  foreach(command path IN ZIP_LISTS written_by written_to)
    cmake_path(GET path FILENAME name)
    cmake_path(GET path PARENT_PATH folder)
    install(CODE "execute_process(COMMAND \"$<TARGET_FILE:portbench>\" ${command}
      OUTPUT_FILE \"${PROJECT_BINARY_DIR}/CMakeFiles/${name}\" COMMAND_ERROR_IS_FATAL ANY)")
    install(FILES "${PROJECT_BINARY_DIR}/CMakeFiles/${name}" DESTINATION "${folder}")
  endforeach()
endif()

foreach(folder src/portable src/base src/bench kernels)
  install(DIRECTORY ${folder} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/portbench"
    FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh" PATTERN kokkos EXCLUDE PATTERN conformance EXCLUDE)
endforeach()
install(FILES src/cli/program.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/portbench/cli")

add_library(portbench_driver INTERFACE)
target_link_libraries(portbench_driver INTERFACE portbench::kernels portbench::cli)
add_library(portbench::driver ALIAS portbench_driver)
set_target_properties(portbench_driver PROPERTIES EXPORT_NAME driver)
install(TARGETS portbench_driver EXPORT driver)
foreach(part portable driver)
  install(EXPORT ${part} NAMESPACE portbench:: DESTINATION "${package_folder}")
endforeach()

configure_package_config_file(cmake/portbenchConfig.cmake.in portbenchConfig.cmake
  INSTALL_DESTINATION "${package_folder}")
write_basic_package_version_file(portbenchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/portbenchConfig.cmake" "${PROJECT_BINARY_DIR}/portbenchConfigVersion.cmake"
  cmake/Benchmarks.cmake cmake/Commit.cmake cmake/FindHwloc.cmake cmake/own_main.cpp DESTINATION "${package_folder}")

# The archive's own libraries. DT_RPATH, unlike DT_RUNPATH, also serves the libraries that they need.
set(PORTBENCH_LICENCES "" CACHE PATH "Licences for the archive, where no package manager gives them")
set(bundle_folder "${CMAKE_INSTALL_LIBDIR}/portbench")
set(bundle_search_path "$ORIGIN/${to_bundle}:$ORIGIN/${to_bundle}/openmp")
set_property(TARGET portbench APPEND PROPERTY INSTALL_RPATH "${bundle_search_path}")
target_link_options(portbench PRIVATE -Wl,--disable-new-dtags)
# These two are loaded at run time, to name what got slower.
find_library(PORTBENCH_LIBDW NAMES libdw.so.1)
if(portbench_has_cuda)
  find_library(PORTBENCH_LIBCUPTI NAMES libcupti.so.${CUDAToolkit_VERSION_MAJOR}
    HINTS "${CUDAToolkit_LIBRARY_DIR}" "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64")
endif()
find_file(cli11_header CLI/CLI.hpp)
find_file(json_header nlohmann/json.hpp)
find_file(boost_header boost/version.hpp)
install(CODE "
  set(executable \"$<TARGET_FILE:portbench>\")
  set(library_folder \"${bundle_folder}\")
  set(bundle_search_path \"${bundle_search_path}\")
  set(package_folder \"${package_folder}\")
  set(libdw \"${PORTBENCH_LIBDW}\")
  set(libcupti \"${PORTBENCH_LIBCUPTI}\")
  set(strip \"${CMAKE_STRIP}\")
  set(doc_folder \"${CMAKE_INSTALL_DOCDIR}\")
  set(given_licences \"${PORTBENCH_LICENCES}\")
  set(compiled_in_names CLI11 nlohmann-json boost)
  set(compiled_in_files \"${cli11_header};${json_header};${boost_header}\")
  set(cuda_version \"${CUDAToolkit_VERSION}\")
  set(cuda_root \"${CUDAToolkit_LIBRARY_ROOT}\")
  cmake_policy(VERSION 3.25)
  include(\"${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake\")"
  COMPONENT bundle EXCLUDE_FROM_ALL)

set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_SOURCE_DIR}/cmake/PackageOptions.cmake")
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR portbench)
set(CPACK_PACKAGE_CONTACT "The portbench project" CACHE STRING "The maintainer that a .deb names")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libdw1)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopenblas0, openmpi-bin, valgrind, libbenchmark-dev, libfmt-dev, libhwloc-dev")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
