// Classes that Rust makes and calls.

using System;
using System.Collections.Generic;
using System.Linq;
using Filbert;

namespace Bank;

enum Tier { Plain, Gold }

struct Holder
{
    public string FullName;
    public Vector2 Home { get; set; }
}

class Account(string owner, int balance = 10)
{
    static int s_opened;

    public readonly int Number = ++s_opened;
    public Account Next;

    public string Owner { get; set; } = owner;

    Tier Tier { get; set; }

    static float Sum(List<float> amounts) => amounts.Sum();

    static string Which(double amount) => "double";

    static string Which(int amount) => "int";

    bool TryWithdraw(byte amount, ref string history, out int left)
    {
        history += $" -{amount}";
        left = balance -= amount;
        return true;
    }

    Holder Move(Holder holder) => holder with { Home = holder.Home * 2, FullName = holder.FullName + Owner };

    void Fail() => throw new InvalidOperationException("overdrawn");

    void Loop() => Next = this;
}

class Teller : Entity
{
    public int Served = 3;

    Entity Hire(Teller mentor)
    {
        Entity hired = Spawn($"Trainee of {mentor.Name}");
        Destroy();
        return hired;
    }
}
