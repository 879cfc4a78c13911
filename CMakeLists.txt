cmake_minimum_required(VERSION 3.21)
project(tva_gaze)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)

# The ROS wheels on PyPI export include folders of the machine that built them.
# Drop those; on a stock ROS install this changes nothing.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target IN LISTS imported)
  get_target_property(dirs ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(dirs)
    list(FILTER dirs EXCLUDE REGEX "^/opt/(python|_internal)/")
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${dirs}")
  endif()
endforeach()

# pip installs the modules itself. Under colcon, rosidl has already called
# ament_python_install_package(tva_gaze), so the modules are laid over the generated package.
if(NOT TVA_GAZE_INTERFACES_ONLY)
  install(DIRECTORY tva_gaze/ DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}"
    PATTERN "__pycache__" EXCLUDE PATTERN "msg" EXCLUDE PATTERN "srv" EXCLUDE
    PATTERN "action" EXCLUDE PATTERN "*.so" EXCLUDE)
  install(PROGRAMS scripts/tva-gaze DESTINATION bin)
endif()
foreach(node static_features motion_energy fusion tva pan_tilt
    perception all_in_one view virtual_head)
  install(PROGRAMS scripts/node DESTINATION lib/${PROJECT_NAME} RENAME ${node})
endforeach()
install(DIRECTORY launch config resource DESTINATION share/${PROJECT_NAME}
  PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
