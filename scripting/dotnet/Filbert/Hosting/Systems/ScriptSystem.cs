// A C# system: a static method that takes spans of components.

using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading;

namespace Filbert.Hosting;

internal sealed class ScriptSystem
{
    private int _hasFailed;

    /// <summary>Finds the method that a <c>SystemBinding</c> message names.</summary>
    public ScriptSystem(ScriptLoadContext context, ref MessageReader request)
    {
        const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
        (Type owner, string name) = (context.Find(request.Text()), request.Text());
        Name = $"{owner}.{name}";
        MethodInfo method = owner.GetMethods(Statics | BindingFlags.DeclaredOnly)
            .Single(method => method.Name == name && method.IsDefined(typeof(SystemAttribute)));
        Call = CreateThunk(method, ref request);
    }

    public string Name { get; }

    /// <summary>
    /// Calls the system. The arguments are the address of an array of column pointers, the number of rows, and the
    /// address of the time.
    /// </summary>
    public Action<nint, int, nint> Call { get; }

    /// <summary>
    /// Whether a batch has thrown. The other batches of that run still execute, so that results don't depend on timing.
    /// </summary>
    public bool HasFailed => _hasFailed != 0;

    public bool IsStopped { get; set; }

    /// <summary>Marks the system as failed. Returns true for the first failure only.</summary>
    public bool Fail() => Interlocked.Exchange(ref _hasFailed, 1) == 0;

    public void ClearFailure() => (_hasFailed, IsStopped) = (0, false);

    /// <summary>Generates a method that wraps the column pointers in spans and calls the system.</summary>
    private static Action<nint, int, nint> CreateThunk(MethodInfo method, ref MessageReader sizes)
    {
        // The list has one item size for each span parameter.
        _ = sizes.Count();
        var thunk = new DynamicMethod(method.Name, null, [typeof(nint), typeof(int), typeof(nint)], true);
        ILGenerator code = thunk.GetILGenerator();
        int column = 0;
        foreach (Type type in method.GetParameters().Select(parameter => parameter.ParameterType))
        {
            if (type.GenericTypeArguments is not [var item])
            {
                // The parameter is a SystemTime or a float. Delta is SystemTime's first field, so one load serves both.
                code.Emit(OpCodes.Ldarg_2);
                code.Emit(OpCodes.Ldobj, type);
                continue;
            }
            if (State.Offsets.SizeOf(item) != sizes.Read<int>())
            {
                throw new TypeLoadException($"{item} is not laid out as the compiler expected");
            }
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldc_I4, column++ * nint.Size);
            code.Emit(OpCodes.Add);
            code.Emit(OpCodes.Ldind_I);
            code.Emit(OpCodes.Ldarg_1);
            code.Emit(OpCodes.Newobj, type.GetConstructor([typeof(void*), typeof(int)])!);
        }
        // Calling through a pointer keeps the method from being inlined, and so keeps it in a fault's trace.
        code.Emit(OpCodes.Ldftn, method);
        Type[] parameters = [.. method.GetParameters().Select(parameter => parameter.ParameterType)];
        code.EmitCalli(OpCodes.Calli, CallingConventions.Standard, typeof(void), parameters, null);
        code.Emit(OpCodes.Ret);
        return thunk.CreateDelegate<Action<nint, int, nint>>();
    }
}
