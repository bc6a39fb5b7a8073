// Sends a call to Rust, from a script or from a system. src/host/calls.rs receives it.

using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

#pragma warning disable CS1591 // It is public only for generated code.

namespace Filbert.Hosting;

public sealed unsafe partial class Call
{
    private readonly Session? _session;
    private readonly SystemInvoker? _invoker;
    private BindingCache? _functions;
    private Answer[]? _answers;

    /// <summary>Counts the times that the world may have changed. Older answers don't count.</summary>
    private long _epoch = 1;

    internal Call(Session session) => (_session, _functions, _answers) = (session, new(), new Answer[64]);

    internal Call(SystemInvoker invoker) => (_invoker, _functions, _answers) = (invoker, new(), new Answer[64]);

    /// <summary>
    /// Starts a call. Each session reuses one buffer, so evaluate any argument that calls the engine before this.
    /// </summary>
    public static Call New
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => Session.Required.Call.Cleared();
    }

    /// <summary>Starts a call from a system, to a function of one of its parameters.</summary>
    public static Call InSystem => SystemInvoker.Required.Call.Cleared();

    /// <summary>Calls a function, whose name must be a literal. Read the reply before making another call.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Reply Send(ReadOnlySpan<byte> function) => new(_session, Invoke(function).Span);

    /// <summary>
    /// Calls a function that looks a name up and gives at most eight bytes, unless it has answered since the world last
    /// changed.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Reply Ask(ReadOnlySpan<byte> function, string? name)
    {
        name ??= "";
        byte* address = (byte*)Unsafe.AsPointer(ref MemoryMarshal.GetReference(function));
        int hash = (int)address + (name.Length == 0 ? 0 : name.Length + 5 * name[0] + 11 * name[^1]);
        ref Answer answer = ref _answers![hash & 63];
        if (answer.Epoch != _epoch || answer.Function != address || answer.Name != name)
        {
            Remember(ref answer, function, name);
        }
        return new Reply(_session, MemoryMarshal.AsBytes(new ReadOnlySpan<ulong>(ref answer.Bytes)));
    }

    /// <summary>Throws if a call failed.</summary>
    internal static Bytes Check(CallStatus status, Bytes reply) => status switch
    {
        CallStatus.Read or CallStatus.Done => reply,
        CallStatus.Destroyed when SystemInvoker.Current is not null =>
            throw new InvalidOperationException("The EntityId is empty, or its entity is gone."),
        CallStatus.Destroyed => throw new EntityDestroyedException(),
        _ => throw new InvalidOperationException(Encoding.UTF8.GetString(reply.Span)),
    };

    internal void ForgetAnswers() => _epoch++;

    internal void ForgetFunctions() => _functions!.Clear();

    internal Call Cleared()
    {
        _message.Clear();
        return this;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private Bytes Invoke(ReadOnlySpan<byte> function)
    {
        if (!_functions!.TryGet(function, scope: 0, out uint number))
        {
            number = Bind(function);
        }
        Bytes reply = default;
        CallStatus status;
        ReadOnlySpan<byte> arguments = _message.Written;
        fixed (byte* start = arguments)
        {
            status = _session is { } session
                ? Engine.Functions.Call(session.Frame, number, new Bytes(start, arguments.Length), &reply)
                : Engine.Functions.CallInSystem(_invoker!.Run, number, new Bytes(start, arguments.Length), &reply);
        }
        if (status == CallStatus.Read)
        {
            return reply;
        }
        _session?.SyncWithFrame();
        return status == CallStatus.Done ? reply : Check(status, reply);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private uint Bind(ReadOnlySpan<byte> function)
    {
        Bytes reply = default;
        fixed (byte* name = function)
        {
            void* api = _session is { } session ? &session.Frame->Api : _invoker!.Run->Api;
            CallStatus status = Engine.Functions.Bind(api, new Bytes(name, function.Length), &reply);
            return _functions!.Add(function, scope: 0, MemoryMarshal.Read<uint>(Check(status, reply).Span));
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Remember(ref Answer answer, ReadOnlySpan<byte> function, string name)
    {
        ulong bytes = 0;
        Put(name).Invoke(function).Span.CopyTo(MemoryMarshal.AsBytes(new Span<ulong>(ref bytes)));
        answer.Function = (byte*)Unsafe.AsPointer(ref MemoryMarshal.GetReference(function));
        (answer.Epoch, answer.Name, answer.Bytes) = (_epoch, name, bytes);
    }

    private struct Answer
    {
        public long Epoch;
        public byte* Function;
        public string? Name;
        public ulong Bytes;
    }
}
