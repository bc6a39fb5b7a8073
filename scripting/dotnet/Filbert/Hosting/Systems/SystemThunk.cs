// Generates the method that gathers a system's arguments and calls it. The compiler has checked the parameters.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using static Filbert.Hosting.SystemArguments;

namespace Filbert.Hosting;

internal sealed class SystemThunk(ScriptSystem system)
{
    private readonly List<Type> _columns = [];
    private readonly List<Type> _lookups = [];

    /// <summary>The item of each span so far, and then that of each look-up.</summary>
    public IEnumerable<Type> Items => _columns.Concat(_lookups);

    public T Create<T>(MethodInfo method)
        where T : Delegate
    {
        var thunk = new DynamicMethod(method.Name, method.ReturnType, [typeof(SystemInvoker)], true);
        ILGenerator code = thunk.GetILGenerator();
        foreach (ParameterInfo parameter in method.GetParameters())
        {
            (string name, Type? item, int slot) = SourceOf(parameter);
            MethodInfo source = typeof(SystemArguments).GetMethod(name)!;
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldc_I4, slot);
            code.Emit(OpCodes.Call, item is null ? source : source.MakeGenericMethod(item));
        }
        // Calling through a pointer keeps the method from being inlined, and so keeps it in a fault's trace.
        code.Emit(OpCodes.Ldftn, method);
        Type[] parameters = [.. method.GetParameters().Select(parameter => parameter.ParameterType)];
        code.EmitCalli(OpCodes.Calli, CallingConventions.Standard, method.ReturnType, parameters, null);
        code.Emit(OpCodes.Ret);
        return thunk.CreateDelegate<T>();
    }

    private static int Append<T>(List<T> list, T item)
    {
        list.Add(item);
        return list.Count - 1;
    }

    /// <summary>The method of <see cref="SystemArguments"/> that makes an argument, with its type and slot.</summary>
    private (string Name, Type? Item, int Slot) SourceOf(ParameterInfo parameter)
    {
        Type type = parameter.ParameterType;
        if (type.IsByRef)
        {
            return (nameof(ResourceValue), type.GetElementType(), 0);
        }
        if (type.GenericTypeArguments is not [var item])
        {
            system.HasCommands |= type == typeof(SystemCommands);
            return type == typeof(float) ? (nameof(Delta), null, 0)
                : type == typeof(SystemTime) ? (nameof(SystemArguments.Time), null, 0)
                : type == typeof(SystemCommands) ? (nameof(Commands), null, 0)
                : type == typeof(SystemRandom) ? (nameof(SystemArguments.Random), null, 0)
                : (nameof(Feature), type, 0);
        }
        Type generic = type.GetGenericTypeDefinition();
        if (generic == typeof(ComponentLookup<>))
        {
            return (nameof(Lookup), item, Append(_lookups, item));
        }
        if (generic == typeof(Neighbours<>))
        {
            return (nameof(Grid), item, Append(system.Radii, parameter.GetCustomAttribute<RadiusAttribute>()!.Radius));
        }
        if (generic == typeof(EventReader<>) || generic == typeof(EventWriter<>))
        {
            bool isWriter = generic == typeof(EventWriter<>);
            return (isWriter ? nameof(Writer) : nameof(Reader), item, system.Connect(item, isWriter));
        }
        bool isWritten = generic == typeof(Span<>);
        return item.IsDefined(typeof(ResourceAttribute))
            ? (isWritten ? nameof(ResourceItems) : nameof(ReadOnlyResourceItems), item, 0)
            : (isWritten ? nameof(Column) : nameof(ReadOnlyColumn), item, Append(_columns, item));
    }
}
