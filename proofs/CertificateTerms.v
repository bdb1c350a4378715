(* Real terms as data, on which the checks of a proof certificate compute. *)
From Coq Require Import Reals List.
From Coq Require BinList.
From Ltac2 Require Import Ltac2.
Set Default Proof Mode "Classic".
Open Scope R_scope.

Inductive function := Exp | Log | Sqrt | Sin | Cos | Abs.
Inductive term :=
| Atom (i : nat) | Number (n : Z) | Pi
| Plus (a b : term) | Minus (a b : term) | Times (a b : term) | Over (a b : term)
| Negative (a : term) | Inverse (a : term) | Power (a : term) (n : nat) | Call (f : function) (a : term).
Inductive symbol := Less | AtMost | Equal | Different.
Inductive relation := Relation (s : symbol) (a b : term).

Definition same_term (a b : term) : {a = b} + {a <> b}.
Proof. decide equality; first [apply Nat.eq_dec | apply Z.eq_dec | decide equality]. Defined.

Section Meaning.
  Variable atoms : list R.

  Fixpoint value (t : term) : R :=
    match t with
    | Atom i => BinList.nth 0 (Pos.of_succ_nat i) atoms
    | Number n => IZR n
    | Pi => PI
    | Plus a b => value a + value b
    | Minus a b => value a - value b
    | Times a b => value a * value b
    | Over a b => value a / value b
    | Negative a => - value a
    | Inverse a => / value a
    | Power a n => value a ^ n
    | Call Exp a => exp (value a)
    | Call Log a => ln (value a)
    | Call Sqrt a => sqrt (value a)
    | Call Sin a => sin (value a)
    | Call Cos a => cos (value a)
    | Call Abs a => Rabs (value a)
    end.

  Definition holds (r : relation) : Prop :=
    match r with
    | Relation Less a b => value a < value b
    | Relation AtMost a b => value a <= value b
    | Relation Equal a b => value a = value b
    | Relation Different a b => value a <> value b
    end.

  Fixpoint all_hold (facts : list relation) : Prop :=
    match facts with nil => True | r :: others => holds r /\ all_hold others end.
End Meaning.

(* Comparing a value with a real term must not unfold the real term. *)
Global Strategy expand [value holds all_hold BinList.nth].

(* The hypotheses that a step uses. *)
Notation "<< h , .. , k >>" := (conj h .. (conj k I) ..).

(** Reading real terms. Coq compares what was read with the goal, so a fault here can only fail a proof.
    It is in Ltac2, since Ltac takes too long on a polynomial of a thousand terms. *)

Ltac2 Type reader := { reads_functions : bool; mutable seen : (constr * constr) list; mutable next : constr }.
Ltac2 make head arguments := Constr.Unsafe.make (Constr.Unsafe.App head (Array.of_list arguments)).

Ltac2 atom r x :=
  match List.find_opt (fun (y, _) => Constr.equal x y) (r.(seen)) with
  | Some known => let (_, a) := known in a
  | None =>
      let a := make 'Atom [r.(next)] in
      r.(seen) := (x, a) :: r.(seen); r.(next) := make 'S [r.(next)]; a
  end.

Ltac2 rec read r x :=
  let binary head a b := let a := read r a in make head [a; read r b] in
  let call f a := if r.(reads_functions) then make 'Call [f; read r a] else atom r x in
  lazy_match! x with
  | ?a * ?b => binary 'Times a b
  | ?a + ?b => binary 'Plus a b
  | ?a ^ ?n => make 'Power [read r a; n]
  | IZR (Int_part _) => atom r x
  | IZR ?n => make 'Number [n]
  | ?a - ?b => binary 'Minus a b
  | ?a / ?b => binary 'Over a b
  | - ?a => make 'Negative [read r a]
  | / ?a => make 'Inverse [read r a]
  | PI => if r.(reads_functions) then 'Pi else atom r x
  | exp ?a => call 'Exp a
  | ln ?a => call 'Log a
  | sqrt ?a => call 'Sqrt a
  | sin ?a => call 'Sin a
  | cos ?a => call 'Cos a
  | Rabs ?a => call 'Abs a
  | _ => atom r x
  end.

Ltac2 read_relation r p :=
  let relation s a b := let a := read r a in make 'Relation [s; a; read r b] in
  lazy_match! p with
  | ?a < ?b => relation 'Less a b
  | ?a <= ?b => relation 'AtMost a b
  | ?a = ?b => relation 'Equal a b
  | ?a <> ?b => relation 'Different a b
  end.

Ltac2 rec read_facts r p :=
  lazy_match! p with
  | ?p /\ ?others => let p := read_relation r p in make '(@cons) ['relation; p; read_facts r others]
  | True => '(@nil relation)
  end.

Ltac2 read_all reads_functions hypotheses form continue :=
  let given x := Option.get (Ltac1.to_constr x) in
  let r := { reads_functions := Constr.equal (given reads_functions) 'true; seen := []; next := 'O } in
  let facts := read_facts r (given hypotheses) in
  let goal := read_relation r (Control.goal ()) in
  let form := read r (given form) in
  let atoms := List.fold_left (fun l (x, _) => make '(@cons) ['R; x; l]) (r.(seen)) '(@nil R) in
  Ltac1.apply continue (List.map Ltac1.of_constr [atoms; facts; goal; form]) Ltac1.run.

(* Calls [continue atoms facts goal form]. *)
Ltac with_terms := ltac2:(reads_functions hypotheses form continue |- read_all reads_functions hypotheses form continue).
