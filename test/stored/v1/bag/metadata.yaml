rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 7
  files:
  - duration:
      nanoseconds: 7
    message_count: 8
    path: bag.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000
  message_count: 8
  relative_file_paths:
  - bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /tva_gaze/static_proto_objects
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tva_gaze/msg/ProtoObjectArray
      type_description_hash: 
        RIHS01_8fe15977500df1cbaefaf42d50ee85d427b0ea5a997f7936bd734f263153f44d
  - message_count: 1
    topic_metadata:
      name: /tva_gaze/dynamic_proto_objects
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tva_gaze/msg/ProtoObjectArray
      type_description_hash: 
        RIHS01_8fe15977500df1cbaefaf42d50ee85d427b0ea5a997f7936bd734f263153f44d
  - message_count: 1
    topic_metadata:
      name: /tva_gaze/proto_objects
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tva_gaze/msg/ProtoObjectArray
      type_description_hash: 
        RIHS01_8fe15977500df1cbaefaf42d50ee85d427b0ea5a997f7936bd734f263153f44d
  - message_count: 1
    topic_metadata:
      name: /tva_gaze/priority_map
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tva_gaze/msg/ProtoObjectArray
      type_description_hash: 
        RIHS01_8fe15977500df1cbaefaf42d50ee85d427b0ea5a997f7936bd734f263153f44d
  - message_count: 1
    topic_metadata:
      name: /tva_gaze/saccade
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tva_gaze/msg/Saccade
      type_description_hash: 
        RIHS01_7f0c2b7494dfea0de95be9f4e9a1a443a970ef3bad22d4963e62936ed150f078
  - message_count: 1
    topic_metadata:
      name: /tva_gaze/fixation
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tva_gaze/msg/Fixation
      type_description_hash: 
        RIHS01_b3f2c1ac35190618b206eb88fb636c6dc71ced2798be5cdfb1a1a9b92aa7dd86
  - message_count: 1
    topic_metadata:
      name: /tva_gaze/status
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tva_gaze/msg/Status
      type_description_hash: 
        RIHS01_04ea4c9c4c9302096c49410afd6657a496b244fa66823b2f4eb8c4a3aa3c640f
  - message_count: 1
    topic_metadata:
      name: /tva_gaze/head_state
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tva_gaze/msg/HeadState
      type_description_hash: 
        RIHS01_1818f7b04a6b194d0bb04b648ac390bfac63db9933af4211ec7478a2b0afc121
  version: 8
