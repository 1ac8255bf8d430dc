extends Node

var points = 7
