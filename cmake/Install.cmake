include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/perceptron)
set(pkgconfig_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)

install(TARGETS perceptron EXPORT perceptron-targets FILE_SET HEADERS INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS perceptron_io EXPORT perceptron-targets)
install(EXPORT perceptron-targets NAMESPACE perceptron:: DESTINATION ${package_dir})
write_basic_package_version_file(perceptron-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/perceptron-config.cmake cmake/perceptron-io.cmake ${PROJECT_BINARY_DIR}/perceptron-config-version.cmake
        DESTINATION ${package_dir})

# Relative to the .pc file itself, so that the prefix can be moved.
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name perceptron perceptron-io)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${pkgconfig_dir})
endforeach()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(PERCEPTRON_BUILD_PROGRAM)
  install(TARGETS perceptron_program)
endif()
