# The installed package: headers, CMake and pkg-config files, and a CPack archive of them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(cmake_dir ${CMAKE_INSTALL_DATADIR}/cmake/datawall)
install(DIRECTORY include/datawall TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS datawall EXPORT datawall INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT datawall NAMESPACE datawall:: FILE datawallConfig.cmake DESTINATION ${cmake_dir})
# Programs written for an earlier 0.x still build, so their find_package calls must too.
write_basic_package_version_file(datawallConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/datawallConfigVersion.cmake DESTINATION ${cmake_dir})

# A path relative to the .pc file, so that the package can be moved.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(WRITE ${PROJECT_BINARY_DIR}/datawall.pc
     "Name: datawall\nDescription: ${PROJECT_DESCRIPTION}\nVersion: ${PROJECT_VERSION}\n"
     "Cflags: -I\${pcfiledir}/${headers}\n")
install(FILES ${PROJECT_BINARY_DIR}/datawall.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME datawall-${PROJECT_VERSION})
  include(CPack)
endif()
