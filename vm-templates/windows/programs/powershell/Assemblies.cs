// Reports each assembly that is loaded from bytes, as the file that it was.

using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Text;

static unsafe class Assemblies
{
    /// Windows maps an image at a multiple of this.
    const nint Granularity = 0x10000;

    public static void Report(Assembly assembly)
    {
        if (!Recorder.IsOn || assembly.IsDynamic || assembly.Location != "" || !assembly.TryGetRawMetadata(out var metadata, out _)) return;
        // What Add-Type compiles is in the script, as source.
        if (new StackTrace().GetFrames().Any(frame => frame.GetMethod()?.DeclaringType?.Name == "AddTypeCommand")) return;
        byte[] message = [.. Encoding.UTF8.GetBytes(assembly.GetName().Name + "\n"), .. FileAround(metadata)];
        Native.Report(Message.Assembly, message, message.Length);
    }

    /// The runtime keeps the image as the file lay, or with each section at its address.
    static byte[] FileAround(byte* metadata)
    {
        var image = (byte*)((nint)metadata & -Granularity);
        while (image[0] != 'M' || image[1] != 'Z') image -= Granularity;
        var headers = new PEReader(image, int.MaxValue).PEHeaders;
        var isFlat = headers.MetadataStartOffset == metadata - image;
        var file = new byte[headers.SectionHeaders.Max(section => section.PointerToRawData + section.SizeOfRawData)];
        new Span<byte>(image, headers.PEHeader!.SizeOfHeaders).CopyTo(file);
        foreach (var section in headers.SectionHeaders)
            new Span<byte>(image + (isFlat ? section.PointerToRawData : section.VirtualAddress), section.SizeOfRawData).CopyTo(file.AsSpan(section.PointerToRawData));
        return file;
    }
}
