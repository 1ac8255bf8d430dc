extends Resource

@export_file var sound: String
