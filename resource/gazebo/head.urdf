<?xml version="1.0"?>
<!-- A pan-tilt camera on a post. Positive pan looks left and positive tilt down (REP 103). -->
<robot name="head">
  <material name="shell"><color rgba="0.25 0.25 0.28 1"/></material>
  <link name="world"/>
  <link name="base_link">
    <inertial><mass value="5"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.55"/><geometry><cylinder radius="0.03" length="1.1"/></geometry><material name="shell"/></visual>
  </link>
  <link name="pan_link">
    <inertial><mass value="0.2"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.07"/><geometry><cylinder radius="0.05" length="0.06"/></geometry><material name="shell"/></visual>
  </link>
  <link name="tilt_link">
    <inertial><mass value="0.2"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.04 0 0"/><geometry><box size="0.16 0.1 0.08"/></geometry><material name="shell"/></visual>
  </link>
  <link name="camera_optical_frame"/>

  <joint name="mount" type="fixed"><parent link="world"/><child link="base_link"/></joint>
  <joint name="pan_joint" type="revolute">
    <parent link="base_link"/><child link="pan_link"/><origin xyz="0 0 1.2"/><axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" velocity="6" effort="50"/>
  </joint>
  <joint name="tilt_joint" type="revolute">
    <parent link="pan_link"/><child link="tilt_link"/><axis xyz="0 1 0"/>
    <limit lower="-1.0" upper="1.0" velocity="6" effort="50"/>
  </joint>
  <joint name="optical" type="fixed">
    <parent link="tilt_link"/><child link="camera_optical_frame"/><origin rpy="-1.5707963 0 -1.5707963"/>
  </joint>

  <gazebo reference="tilt_link">
    <sensor name="camera" type="camera">
      <always_on>true</always_on>
      <update_rate>30</update_rate>
      <topic>/head/image</topic>
      <frame_id>camera_optical_frame</frame_id>
      <!-- The same for Fortress and Harmonic. -->
      <gz_frame_id>camera_optical_frame</gz_frame_id>
      <camera>
        <camera_info_topic>/head/camera_info</camera_info_topic>
        <horizontal_fov>1.0472</horizontal_fov>
        <image><width>640</width><height>480</height><format>R8G8B8</format><anti_aliasing>0</anti_aliasing></image>
        <clip><near>0.1</near><far>30</far></clip>
      </camera>
    </sensor>
  </gazebo>
  <gazebo>
    <plugin filename="gz-sim-joint-position-controller-system" name="gz::sim::systems::JointPositionController">
      <joint_name>pan_joint</joint_name><topic>/head/pan</topic>
      <use_velocity_commands>true</use_velocity_commands><cmd_max>6</cmd_max>
    </plugin>
    <plugin filename="gz-sim-joint-position-controller-system" name="gz::sim::systems::JointPositionController">
      <joint_name>tilt_joint</joint_name><topic>/head/tilt</topic>
      <use_velocity_commands>true</use_velocity_commands><cmd_max>6</cmd_max>
    </plugin>
    <plugin filename="gz-sim-joint-state-publisher-system" name="gz::sim::systems::JointStatePublisher">
      <topic>/head/joint_states</topic><joint_name>pan_joint</joint_name><joint_name>tilt_joint</joint_name>
    </plugin>
  </gazebo>
</robot>
