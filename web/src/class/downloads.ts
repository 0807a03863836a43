export function saveFile(name: string, text: string): void {
  const link = document.createElement("a");
  // With a type of text, a browser may add its own ending to the name.
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
