# Write the ConfigMap here.
